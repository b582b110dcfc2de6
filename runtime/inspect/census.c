#include "runtime/inspect/census.h"

#include "gc/statistics.h"
#include "runtime/base/containers.h"
#include "runtime/inspect/stack_text.h"
#include "runtime/link/load.h"
#include "runtime/model/well_known.h"

/* A row of an stb_ds map. */
struct tally {
    const void *key;
    size_t count, size_bytes;
};

static void add_to_tally(struct tally **tallies, const void *key, size_t size_bytes)
{
    ptrdiff_t index = hmgeti(*tallies, key);
    if (index < 0) {
        index = hmlen(*tallies);
        hmputs(*tallies, (struct tally){.key = key});
    }
    (*tallies)[index].count++;
    (*tallies)[index].size_bytes += size_bytes;
}

static int compare_sizes(const void *one, const void *other)
{
    size_t first = ((const struct tally *)one)->size_bytes, second = ((const struct tally *)other)->size_bytes;
    return (first < second) - (first > second);
}

/* Prints the rows, largest first, and their total; then frees them. */
static void print_tallies(FILE *out, struct tally *tallies, void (*print_key)(FILE *out, const void *key))
{
    qsort(tallies, hmlenu(tallies), sizeof *tallies, compare_sizes);
    struct tally total = {0};
    fputs("-------------------------------------------------------\n", out);
    for (ptrdiff_t i = 0; i < hmlen(tallies); i++) {
        fprintf(out, "%4td: %13zu  %13zu  ", i + 1, tallies[i].count, tallies[i].size_bytes);
        print_key(out, tallies[i].key);
        fputc('\n', out);
        total.count += tallies[i].count;
        total.size_bytes += tallies[i].size_bytes;
    }
    fprintf(out, "Total %13zu  %13zu\n", total.count, total.size_bytes);
    hmfree(tallies);
}

static void print_class(FILE *out, const void *klass)
{
    AUTO_FREE char *name = class_external_name(klass);
    fputs(name, out);
    class_print_module(out, klass, " (", ")");
}

static void count_objects(void *out)
{
    struct tally *tallies = NULL;
    for (ref_t object = heap_next_object(0); object; object = heap_next_object(object))
        add_to_tally(&tallies, object_class(object), object_size_bytes(object, object_class(object)));
    fputs(" num     #instances         #bytes  class name (module)\n", out);
    print_tallies(out, tallies, print_class);
}

void census_print_objects(struct thread *self, FILE *out) { heap_inspect(self, count_objects, out); }

static void print_loader(FILE *out, const void *key)
{
    const struct loader *loader = key;
    AUTO_FREE char *type = loader->object ? class_external_name(object_class(loader->object)) : NULL;
    fputs(type ?: "<boot class loader>", out);
}

void census_print_loaders(FILE *out)
{
    struct tally *tallies = NULL;
    for (const struct klass *klass = classes_first(); klass; klass = klass->next_loaded)
        add_to_tally(&tallies, klass->loader, klass->body_bytes);
    fputs(" num       #classes    #file bytes  loader\n", out);
    print_tallies(out, tallies, print_loader);
}
