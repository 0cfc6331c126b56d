/* Debian's ZooKeeper server as a child. Its `url` is HOST:PORT. */
#pragma once

#include "lab/processes/process.h"

#define ZOOKEEPER_PACKAGES "libzookeeper-java default-jre-headless libzookeeper-mt-dev"

/* The server and a Java to run it. Whether this build has the client is another matter. */
bool zookeeper_is_installed(void);

/* It grants sessions of 200 ms to a day, and keeps its data across process_restart. */
void process_start_zookeeper(process *zookeeper);
/* One of an ensemble. `settings` names all of its servers. It serves once they have a leader. */
void process_start_zookeeper_peer(process *zookeeper, int id, const char *settings);
