#pragma once

typedef enum { HELD, OVERSPENT, STUCK, SKIPPED } verdict;

static const char *const VERDICTS[] = {"held", "overspent", "stuck", "skipped"};
