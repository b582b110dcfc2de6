#include "interp/operation.h"

#include <stdlib.h>

struct notes *translation_notes(struct translation *translation)
{
    if (!load_acquire(&translation->notes)) {
        struct notes *notes = meta_alloc(code_arena(translation_code(translation)), sizeof *notes);
        compare_and_swap(&translation->notes, 0, low_from(notes));
    }
    return low_address(translation->notes);
}

struct site_key {
    const struct translation *translation;
    uint32_t bci;
};

static int compare_site(const void *key, const void *offset)
{
    const struct site_key *site = key;
    return (int)site->bci - translation_op(site->translation, *(const uint32_t *)offset)->bci;
}

struct op *translation_site(const struct translation *translation, uint32_t bci)
{
    const uint32_t *offset = bsearch(&(struct site_key){translation, bci}, translation_sites(translation),
                                     translation->site_count, sizeof *offset, compare_site);
    return offset ? translation_op(translation, *offset) : NULL;
}

static int compare_landing(const void *bci, const void *landing)
{
    return *(const int *)bci - (int)((const struct landing *)landing)->bci;
}

struct op *translation_landing(const struct translation *translation, uint32_t bci)
{
    const struct landing *landing =
        bsearch(&bci, translation_landings(translation), translation->landing_count, sizeof *landing, compare_landing);
    if (!landing)
        fatal("no code was translated for bci %u", bci);
    return translation_op(translation, landing->offset);
}
