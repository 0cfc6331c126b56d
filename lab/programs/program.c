#include "lab/programs/program.h"

#include "lab/escape.h"
#include "lab/files.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_SETUP_BYTES = 1024 * 1024, MAX_NAME_BYTES = 40 };

static bool mentions(string_list command, const char *placeholder)
{
    while (*command != NULL && strstr(*command, placeholder) == NULL)
        command++;
    return *command != NULL;
}

/* "POST /path", or a path alone. The lab adds the host, so a request never leaves this machine. */
static void read_request(program *program, const char *request)
{
    size_t length = *request == '/' ? 0 : strcspn(request, " ");
    program->path = request + length + strspn(request + length, " ");
    if (*program->path != '/' || length >= sizeof program->method)
        harness_fail("--request takes a method and a path, as in 'POST /reimbursement'. The lab "
                     "chooses the host and the port");
    text_copy(program->method, sizeof program->method, "POST");
    for (size_t i = 0; i < length; i++) {
        program->method[i] = (char)toupper((unsigned char)request[i]);
        program->method[i + 1] = '\0';
    }
}

static const char *default_body(const program *program)
{
    if (strcmp(program->method, "GET") == 0)
        return NULL;
    cJSON *body = cJSON_CreateObject();
    cJSON_AddStringToObject(body, "kmcode", program->key);
    json_put_whole(body, "jine", program->jine);
    char *text = cJSON_PrintUnformatted(body);
    cJSON_Delete(body);
    return text;
}

/* A service is known by its route. A script is known by its file, and the words after that. */
static void choose_name(program *program, const options *options)
{
    string_list named = program->command;
    for (string_list each = named; *each != NULL; each++) {
        if (**each != '-' && strchr(basename(*each), '.') != NULL && strchr(*each, '{') == NULL) {
            named = each;
            break;
        }
    }
    char name[WIRE_KEY_SIZE] = "";
    text_append(name, sizeof name, "%s", options->request ? program->path : basename(*named));
    for (named++; !program->is_service && *named != NULL && **named != '-'; named++)
        text_append(name, sizeof name, " %s", *named);
    escape_append(program->name, MAX_NAME_BYTES, name, strlen(name));
}

program *program_from_options(const options *options)
{
    static program the_program; /* There is one at most, and it lasts as long as the lab. */
    if (options->command == NULL)
        return NULL;
    program *program = &the_program;
    program->command = options->command;
    program->is_service = options->request != NULL || mentions(options->command, "{port}");
    if (!program->is_service && (options->body != NULL || options->headers.count > 0))
        harness_fail("--body and --header are for a service. Add --request 'POST /path'");
    program->key = options->key;
    program->jine = options->jine;
    program->approved_text = options->approved;
    program->headers = &options->headers;
    read_request(program, options->request != NULL ? options->request : "/reimbursement");
    program->body = options->body != NULL ? options->body : default_body(program);
    if (options->setup != NULL)
        program->setup = files_read_text(options->setup, MAX_SETUP_BYTES);
    choose_name(program, options);
    program->row = (variant_row){.name = program->name,
                                 .summary = "",
                                 .route = "",
                                 .lock = "",
                                 .debit = "",
                                 .backend = &LAB_BACKEND_REDIS,
                                 .program = program};
    return program;
}

static bool is_the_word(const char *text, const char *word)
{
    static const char AROUND[] = " \t\r\n\"";
    text += strspn(text, AROUND);
    if (strncasecmp(text, word, strlen(word)) != 0)
        return false;
    text += strlen(word);
    return text[strspn(text, AROUND)] == '\0';
}

bool program_approves(const program *program, const char *reply)
{
    const char *wanted = program->approved_text != NULL ? program->approved_text : "报销成功";
    cJSON *json = cJSON_Parse(reply);
    char *unescaped = cJSON_PrintUnformatted(json); /* Some programs write 报 as \u62a5. */
    bool approves =
        strstr(reply, wanted) != NULL || (unescaped != NULL && strstr(unescaped, wanted) != NULL);
    if (program->approved_text == NULL)
        approves |=
            is_the_word(reply, "approved") || is_the_word(json_text(json, "code"), "approved");
    free(unescaped);
    cJSON_Delete(json);
    return approves;
}

bool program_uses_balance(const program *program, const wire_command *step)
{
    for (size_t i = 0; i < step->key_count; i++) {
        if (strcmp(step->keys[i], program->key) == 0)
            return true;
    }
    return false;
}

char *program_expand(const char *text, string_list values)
{
    char *expanded = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&expanded, &length);
    if (out == NULL)
        harness_fail("out of memory");
    while (*text != '\0') {
        string_list each = values;
        while (*each != NULL && strncmp(text, each[0], strlen(each[0])) != 0)
            each += 2;
        *each != NULL ? fputs(each[1], out) : fputc(*text, out);
        text += *each != NULL ? strlen(each[0]) : 1;
    }
    fclose(out);
    return expanded;
}
