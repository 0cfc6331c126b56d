#include "api/json.h"

#include "common/text.h"

#include <stdlib.h>
#include <time.h>

static _Thread_local bool allocation_failed;

static void *allocate(size_t size)
{
    void *memory = malloc(size);
    allocation_failed |= memory == NULL;
    return memory;
}

void json_watch_allocations(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = allocate, .free_fn = free});
}

bool json_ran_out_of_memory(void)
{
    return allocation_failed;
}

void json_forget_failures(void)
{
    allocation_failed = false;
}

/* As raw digits, because cJSON would print a large integer as 1e+15. */
void json_add_whole(cJSON *object, const char *name, int64_t number)
{
    cJSON_AddRawToObject(object, name, DECIMAL(number));
}

void json_add_text_or_null(cJSON *object, const char *name, const char *text)
{
    cJSON_AddItemToObject(object, name,
                          text != NULL ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void json_add_time(cJSON *object, const char *name, int64_t unix_ms)
{
    char text[64] = "";
    struct tm parts = {0};
    time_t seconds = unix_ms / 1000;
    gmtime_r(&seconds, &parts);
    strftime(text, sizeof text, "%FT%T", &parts);
    text_append(text, sizeof text, ".%03dZ", (int)(unix_ms % 1000));
    cJSON_AddStringToObject(object, name, text);
}

/* It copies neither string, so both must last until the object is freed. */
void json_add_text_reference(cJSON *object, const char *name, const char *text)
{
    cJSON_AddItemToObjectCS(object, name, cJSON_CreateStringReference(text));
}
