/* Short forms for reading and writing the members of a JSON object. */
#pragma once

#include <cJSON.h>
#include <stdint.h>

/* These return "" or 0 if the member is missing or has another type. */
const char *json_text(const cJSON *object, const char *name);
int64_t json_whole(const cJSON *object, const char *name);

void json_put_whole(cJSON *object, const char *name, int64_t number);
