#include "target/features.h"

/* Each compile looks up every feature of the host, and most names differ in their first letter. */
static bool is_named(const char *name, Str wanted) {
    size_t i = 0;
    while (i < wanted.length && name[i] && name[i] == wanted.data[i]) i++;
    return i == wanted.length && !name[i];
}

static u64 features_of_model(const FeatureTable *table, Env *env, Place place, CpuName name) {
    for (u32 i = 0; i < table->model_count; i++)
        if (!name.cpu.length || is_named(table->models[i].name, name.cpu)) return table->models[i].features;
    /* A front end lists every feature of its CPU, so with a list the name adds nothing. */
    if (!name.features.length)
        env_fail(env, STATUS_UNSUPPORTED, place, "'%.*s' is not a known %s CPU; name its features, or use %s",
                 STR_ARG(name.cpu), table->target, table->models[0].name);
    return table->models[0].features;
}

static u64 apply(const FeatureTable *table, Env *env, Place place, Str item, u64 features) {
    if (item.data[0] != '+' && item.data[0] != '-')
        env_fail(env, STATUS_INVALID, place, "the feature '%.*s' must start with + or -", STR_ARG(item));
    const Feature *feature = table->features, *end = feature + table->feature_count;
    while (feature < end && !is_named(feature->name, (Str){item.data + 1, item.length - 1})) feature++;
    if (feature == end && str_starts_with(item, STR("+reserve-")))
        env_fail(env, STATUS_UNSUPPORTED, place, "%s code cannot set a register aside, as '%.*s' asks", table->target,
                 STR_ARG(item));
    if (feature == end) return features;
    if (item.data[0] == '+') return features | feature->bit | feature->needs;
    if (!feature->bit)
        env_fail(env, STATUS_UNSUPPORTED, place, "%s code cannot do without '%s'", table->target, feature->name);
    for (const Feature *other = table->features; other < end; other++)
        if (other->needs & feature->bit) features &= ~other->bit;
    return features & ~feature->bit;
}

Cpu features_resolve(const FeatureTable *table, Env *env, Place place, CpuName name) {
    u64 features = features_of_model(table, env, place, name);
    for (size_t start = 0, end; start < name.features.length; start = end + 1) {
        for (end = start; end < name.features.length && name.features.data[end] != ',';) end++;
        if (end > start) features = apply(table, env, place, (Str){name.features.data + start, end - start}, features);
    }
    return (Cpu){features};
}

Str features_print(const FeatureTable *table, Arena *arena, u64 features) {
    Buffer list = buffer_make(arena);
    for (u32 i = 0; i < table->feature_count; i++) {
        if (!(features & table->features[i].bit)) continue;
        buffer_text(&list, list.size ? ",+" : "+");
        buffer_text(&list, table->features[i].name);
    }
    return buffer_as_str(&list);
}
