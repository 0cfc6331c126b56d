/* The options at the end of a Redis URL, as in ?ca=FILE&sentinel_password=P. */
#pragma once

#include "clients/redis/url.h"

/* Both need the URL's scheme to have been read. The first cuts the query off `text`, and returns it
 * without its question mark. NULL if there is none. */
char *url_query_cut(char *text, const redis_url *url);
bool url_query_parse(char *query, redis_url *url, char error[MESSAGE_SIZE]);

/* Turns each %XX into its byte. False if the result does not fit, or has a zero byte. */
bool url_decode(const char *text, char *decoded, size_t size);
