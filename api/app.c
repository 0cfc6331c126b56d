#include "api/app.h"

#include "service/store.h"

bool app_offers(const app *app, const variant *variant, char error[MESSAGE_SIZE])
{
    if (!flags_allow(&app->flags, variant))
        return FAIL(error,
                    "variant %s is not allowed here (--variants); GET /variants says which are",
                    variant->name);
    return variant_is_ready(variant, &app->service, error);
}

bool app_is_ready(const app *app, operation *op)
{
    const variant *offered[MAX_VARIANTS + 1] = {0};
    size_t count = 0;
    for (const variant *each = VARIANTS; each < VARIANTS + VARIANT_COUNT; each++) {
        if (app_offers(app, each, (char[MESSAGE_SIZE]){0}))
            offered[count++] = each;
    }
    return store_is_ready(&app->service, op, offered);
}
