/* The options at the end of a Redis URL, as in ?ca=FILE&sentinel_password=P. */
#pragma once

#include "clients/redis/url.h"

/* Cuts the query off `text`, and returns it without its question mark. NULL if there is none. */
char *url_query_cut(char *text);
/* Call it when the URL's topology, and whether it uses TLS, are known. */
bool url_query_parse(char *query, redis_url *url, char error[MESSAGE_SIZE]);

/* Turns each %XX into its byte. False if the result does not fit, or has a zero byte. */
bool url_decode(const char *text, char *decoded, size_t size);
