#include "service/budget.h"

budget budget_of(int64_t balance, int64_t paid, const int64_t *granted)
{
    budget budget = {.balance = balance, .paid = paid, .set_by_hand = granted == NULL};
    if (granted != NULL) {
        budget.granted = *granted;
        budget.overspent = max(paid - *granted, 0);
        budget.lost = paid - (*granted - balance);
    }
    return budget;
}
