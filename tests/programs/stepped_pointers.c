/* Accesses that step their pointer, some of which store that very pointer. */
typedef struct Link {
    struct Link *to;
} Link;

__attribute__((noinline)) Link *link_to_self(Link *at, int count) {
    while (count--) at->to = at, at++;
    return at;
}

__attribute__((noinline)) Link *link_back(Link *at, int count) {
    while (count--) at[1].to = at, at++;
    return at;
}

__attribute__((noinline)) const signed char *skip_negatives(const signed char *at, long *sum) {
    while (*++at < 0) *sum += *at;
    return at;
}

int main(void) {
    static Link links[8];
    static const signed char bytes[] = {1, -2, -100, -3, 4};
    volatile int count = 7;
    long sum = 0;
    if (link_to_self(links, count) != links + 7 || links[6].to != links + 6) return 1;
    if (link_back(links, count) != links + 7 || links[7].to != links + 6 || links[1].to != links) return 2;
    return skip_negatives(bytes, &sum) != bytes + 4 || sum != -105;
}
