#pragma once

typedef enum { VERDICT_HELD, VERDICT_OVERSPENT, VERDICT_STUCK, VERDICT_SKIPPED } verdict;

static const char *const VERDICT_NAMES[] = {"held", "overspent", "stuck", "skipped"};
