/* Composites the nearest translucent spheres along each pixel's ray. Exercises
 * device calls, structs passed and returned by value, and a local array that is
 * indexed at run time and passed by address. Any 1-D launch that covers w * h. */
#include "gpu.h"

typedef struct {
    float x, y, z;
} vec3;
typedef struct {
    vec3 centre;
    float radius, opacity;
} sphere;
typedef struct {
    float distance, light;
    int id;
} hit;

enum { MAX_HITS = 8 };

INLINE float dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

NOINLINE vec3 normalize(vec3 v) {
    float scale = 1.0f / f_sqrt(dot(v, v));
    return (vec3){v.x * scale, v.y * scale, v.z * scale};
}

/* The ray starts at the origin. A miss has id -1. */
NOINLINE hit intersect(vec3 dir, const sphere *s, int id) {
    float along = dot(dir, s->centre);
    float inside = along * along - dot(s->centre, s->centre) + s->radius * s->radius;
    if (inside < 0.0f || along < 0.0f) return (hit){0.0f, 0.0f, -1};

    float t = along - f_sqrt(inside);
    vec3 normal = normalize((vec3){dir.x * t - s->centre.x, dir.y * t - s->centre.y, dir.z * t - s->centre.z});
    return (hit){t, f_max(dot(normal, (vec3){0.48f, 0.6f, -0.64f}), 0.1f), id};
}

/* Keeps the list sorted by distance, dropping the farthest when it is full. */
NOINLINE int insert(hit *list, int count, hit h) {
    int at = count;
    for (; at > 0 && list[at - 1].distance > h.distance; at--)
        if (at < MAX_HITS) list[at] = list[at - 1];
    if (at < MAX_HITS) list[at] = h;
    return count < MAX_HITS ? count + 1 : count;
}

KERNEL raycast(int w, int h, int n, const sphere *restrict scene, float *restrict image) {
    int pixel = global_x();
    if (pixel >= w * h) return;

    int across = pixel % w - w / 2, up = h / 2 - pixel / w;
    vec3 dir = normalize((vec3){(float)across, (float)up, (float)w});
    hit hits[MAX_HITS];
    int count = 0;
    for (int i = 0; i < n; i++) {
        hit found = intersect(dir, &scene[i], i);
        if (found.id < 0) continue;
        count = insert(hits, count, found);
    }

    float colour = 0.0f, through = 1.0f;
    for (int i = 0; i < count && through > 0.01f; i++) {
        float opacity = scene[hits[i].id].opacity;
        colour += through * opacity * hits[i].light;
        through *= 1.0f - opacity;
    }
    image[pixel] = colour;
}

// launch: raycast 3 32 i32=10 i32=9 i32=40 f32[200]=0.05..0.6 f32[90]~1e-4
