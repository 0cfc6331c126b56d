/* Output that could not be written is an error, whatever the command found. */
#pragma once

/* Call it first of all. From then on, the lab exits with status 2 if standard output has failed. */
void output_watch(void);
/* Writes what is buffered, or ends the lab. For a command that goes on running afterwards. */
void output_flush(void);
