#include "gpu/host/table.h"

#include "gpu/base/huge_pages.h"

static uint32_t first_capacity(struct table_shape shape)
{
    uint32_t mean = 1U << (shape.record_bits - shape.bucket_bits);
    return mean + mean / 16 + TRAY_RECORDS;
}

size_t table_bytes(struct table_shape shape)
{
    size_t records = first_capacity(shape) + (size_t)shape.threads * TRAY_RECORDS;
    return records * shape.record_words * sizeof(uint64_t) << shape.bucket_bits;
}

bool table_open(struct table *table, struct table_shape shape, struct error *error)
{
    size_t trays = (size_t)shape.threads << shape.bucket_bits,
           record_bytes = shape.record_words * sizeof(uint64_t);
    *table = (struct table){
        .bucket_count = 1U << shape.bucket_bits,
        .record_words = shape.record_words,
        .first_capacity = first_capacity(shape),
        .buckets = must(calloc(1U << shape.bucket_bits, sizeof *table->buckets)),
        .trays = huge_pages_allocate(trays * TRAY_RECORDS * record_bytes),
        .first_records = huge_pages_allocate(first_capacity(shape) * record_bytes << shape.bucket_bits),
        .tray_counts = must(calloc(trays, 1)),
    };
    uv_mutex_init(&table->growing);
    return (table->trays && table->first_records) ||
           fail(error, "found too little memory for a table of %zu MiB: free some, or raise the limit",
                table_bytes(shape) / MIB);
}

void table_close(struct table *table)
{
    if (!table->buckets)
        return;
    uv_mutex_destroy(&table->growing);
    for (unsigned i = 0; i < table->bucket_count; i++)
        free(table->buckets[i].grown);
    free(table->buckets);
    free(table->first_records);
    free(table->trays);
    free(table->tray_counts);
}

static uint64_t *first_records_of(const struct table *table, size_t bucket)
{
    return table->first_records + bucket * table->first_capacity * table->record_words;
}

static void spill(struct table *table, struct bucket *bucket, size_t slot, const uint64_t *records,
                  size_t count)
{
    size_t record_bytes = table->record_words * sizeof *records;
    uv_mutex_lock(&table->growing);
    if (slot + count > bucket->grown_capacity) {
        bucket->grown_capacity = (uint32_t)(slot + count + slot / 8);
        bucket->grown = must(realloc(bucket->grown, bucket->grown_capacity * record_bytes));
    }
    memcpy(bucket->grown + slot * table->record_words, records, count * record_bytes);
    uv_mutex_unlock(&table->growing);
}

// No lock follows the copy, so the thread goes on while memory takes it in.
void table_empty_tray(struct table *table, size_t tray)
{
    size_t number = tray & (table->bucket_count - 1), count = table->tray_counts[tray],
           words = table->record_words;
    const uint64_t *records = table->trays + tray * TRAY_RECORDS * words;
    table->tray_counts[tray] = 0;
    size_t slot =
        atomic_fetch_add_explicit(&table->buckets[number].count, (uint32_t)count, memory_order_relaxed);
    size_t fitting = slot < table->first_capacity ? LESSER(count, table->first_capacity - slot) : 0;
    if (fitting)
        memcpy(first_records_of(table, number) + slot * words, records, fitting * words * sizeof *records);
    if (fitting < count)
        spill(table, &table->buckets[number], slot + fitting, records + fitting * words, count - fitting);
}

void table_fill(struct table *table, struct host_solver *host, uint32_t tasks, parallel_task *task)
{
    for (unsigned i = 0; i < table->bucket_count; i++)
        table->buckets[i].count = 0;
    parallel_run(host, tasks, task);
    for (size_t tray = 0; tray < (size_t)host->threads * table->bucket_count; tray++)
        table_empty_tray(table, tray);
    for (unsigned i = 0; i < table->bucket_count; i++) {
        struct bucket *bucket = &table->buckets[i];
        bucket->records = first_records_of(table, i);
        if (bucket->count > table->first_capacity)
            bucket->records = memcpy(bucket->grown, bucket->records,
                                     (size_t)table->first_capacity * table->record_words * sizeof(uint64_t));
    }
}
