#include "lock/report.h"

#include "lock/dlock.h"

_Thread_local char report_message[MESSAGE_SIZE];

const char *dlock_error_message(void)
{
    return report_message;
}
