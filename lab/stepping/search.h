/* Tries the interleavings of some requests on the real service, with expiry as one more move. */
#pragma once

#include "lab/judging/history.h"

enum { MAX_SCHEDULE_LENGTH = 64 };

typedef struct {
    const variant_row *variant;
    int requests, expiries;
    int64_t max_schedules;
    bool quiet;

    int64_t schedules;
    bool complete; /* False if a limit cut the search short. */
    bool found;
    scenario shortest;
} search;

void search_run(search *search);
/* With the timeline of what it found, played once more. */
cJSON *search_to_json(const search *search, const history *replay);
