/* Rays, shapes and particles. */
#include "shader.h"

typedef struct {
    float x, y, z;
} vec3;

INLINE vec3 minus(vec3 a, vec3 b) { return (vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE vec3 along(vec3 a, vec3 b, float t) { return (vec3){a.x + b.x * t, a.y + b.y * t, a.z + b.z * t}; }
INLINE vec3 cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
INLINE float dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// launch: nearest_triangle 1 32 i32=12 f32[108]=-1..1 f32[96]=-1..1 i32[32]
KERNEL nearest_triangle(int n, const vec3 (*triangles)[3], const vec3 *rays, int *nearest) {
    vec3 ray = rays[global_x()];
    float least = 1e30f;
    int found = -1;
    for (int i = 0; i < n; i++) {
        vec3 e1 = minus(triangles[i][1], triangles[i][0]), e2 = minus(triangles[i][2], triangles[i][0]);
        vec3 to = minus((vec3){0}, triangles[i][0]), p = cross(ray, e2), q = cross(to, e1);
        float scale = 1 / dot(e1, p), u = dot(to, p) * scale, v = dot(ray, q) * scale, t = dot(e2, q) * scale;
        if (u >= 0 && v >= 0 && u + v <= 1 && t > 0 && t < least) least = t, found = i;
    }
    nearest[global_x()] = found;
}

/* Node i of the tree has the children 2i + 1 and 2i + 2. */
// launch: walk_boxes 1 32 i32=31 f32[93]=-1..1 f32[96]=-1..1 i32[32]
KERNEL walk_boxes(int n, const vec3 *centres, const vec3 *rays, int *leaves) {
    vec3 ray = rays[global_x()], inverse = {1 / ray.x, 1 / ray.y, 1 / ray.z};
    int stack[16], top = 0, count = 0;
    for (stack[top++] = 0; top;) {
        int node = stack[--top];
        vec3 c = centres[node], t = {c.x * inverse.x, c.y * inverse.y, c.z * inverse.z};
        vec3 r = {f_abs(inverse.x), f_abs(inverse.y), f_abs(inverse.z)}, in = along(t, r, -0.7f),
             out = along(t, r, 0.7f);
        if (f_max(f_max(in.x, in.y), f_max(in.z, 0)) > f_min(f_min(out.x, out.y), out.z)) continue;
        if (2 * node + 2 >= n) {
            count++;
            continue;
        }
        stack[top++] = 2 * node + (ray.x < 0 ? 1 : 2);
        stack[top++] = 2 * node + (ray.x < 0 ? 2 : 1);
    }
    leaves[global_x()] = count;
}

// launch: march 1 32 f32[96]=-0.5..0.5 f32[64]~1e-3
KERNEL march(const vec3 *rays, float (*out)[2]) {
    vec3 ray = {rays[global_x()].x, rays[global_x()].y, 0.7f};
    float t = 0, material = 0;
    for (int step = 0; step < 24 && t < 9; step++) {
        vec3 p = along((vec3){0, 0, -3}, ray, t);
        float ball = f_sqrt(dot(p, p)) - 0.6f, ground = p.y + 0.8f, ring = f_sqrt(p.x * p.x + p.z * p.z) - 1.2f;
        float torus = f_sqrt(ring * ring + p.y * p.y) - 0.2f, distance = ball < ground ? ball : ground;
        material = torus < distance ? 3 : ball < ground ? 1 : 2;
        distance = torus < distance ? torus : distance;
        if (distance < 1e-3f) break;
        t += distance;
    }
    out[global_x()][0] = t, out[global_x()][1] = material;
}

typedef struct {
    struct {
        vec3 normal;
        float offset;
    } planes[6];
} frustum;

// launch: cull 1 32 &f32[24]=-0.3..1 f32[192]=-1..1 u8[32]
KERNEL cull(frustum view, const vec3 (*boxes)[2], u8 *visible) {
    vec3 low = boxes[global_x()][0], high = boxes[global_x()][1];
    _Bool is_inside = 1;
    for (int i = 0; i < 6; i++) {
        vec3 n = view.planes[i].normal;
        vec3 corner = {n.x > 0 ? high.x : low.x, n.y > 0 ? high.y : low.y, n.z > 0 ? high.z : low.z};
        is_inside &= dot(n, corner) + view.planes[i].offset >= 0;
    }
    visible[global_x()] = is_inside;
}

// launch: winding 1 32 i32=9 f32[18]=-1..1 f32[64]=-1..1 i32[32]
KERNEL winding(int n, const float (*corners)[2], const float (*points)[2], int *turns) {
    float x = points[global_x()][0], y = points[global_x()][1];
    int count = 0;
    for (int i = 0, j = n - 1; i < n; j = i++) {
        float ax = corners[j][0], ay = corners[j][1], bx = corners[i][0], by = corners[i][1];
        float side = (bx - ax) * (y - ay) - (x - ax) * (by - ay);
        count += ay <= y ? by > y && side > 0 : -(by <= y && side < 0);
    }
    turns[global_x()] = count;
}

// launch: bounce 1 32 i32=9 f32=0.1 f32[96]=-1..1~1e-5 f32[96]=-3..3~1e-5
KERNEL bounce(int steps, float dt, vec3 *places, vec3 *speeds) {
    vec3 p = places[global_x()], v = speeds[global_x()];
    for (int i = 0; i < steps; i++) {
        v.y -= 9.8f * dt;
        p = along(p, v, dt);
        _Bool on_floor = p.y < -1;
        v = (vec3){f_abs(p.x) > 1 ? -v.x : v.x, on_floor ? -0.8f * v.y : v.y, f_abs(p.z) > 1 ? -v.z : v.z};
        p.y = on_floor ? -2 - p.y : p.y;
    }
    places[global_x()] = p, speeds[global_x()] = v;
}

INLINE int outside(int x, int y, int size) { return (x < 0) | (x > size) << 1 | (y < 0) << 2 | (y > size) << 3; }

// launch: clip_lines 1 32 i32=50 i32[128]=-40..90
KERNEL clip_lines(int size, int (*lines)[4]) {
    int *line = lines[global_x()], x = line[0], y = line[1], far_x = line[2], far_y = line[3];
    for (int round = 0, code; round < 4 && (code = outside(x, y, size)); round++) {
        if (code & outside(far_x, far_y, size)) return;
        int edge = code & (code & 3 ? 2 : 8) ? size : 0;
        if (code & 3)
            y += (far_y - y) * (edge - x) / (far_x - x), x = edge;
        else
            x += (far_x - x) * (edge - y) / (far_y - y), y = edge;
    }
    line[0] = x, line[1] = y;
}

// launch: hilbert 1 32 i32=6 i32[64]=0..63 i32[32]
KERNEL hilbert(int order, const u32 (*cells)[2], u32 *keys) {
    u32 x = cells[global_x()][0], y = cells[global_x()][1], key = 0;
    for (u32 side = 1U << (order - 1); side; side /= 2) {
        _Bool right = x & side, up = y & side;
        key = key << 2 | (3 * right ^ up);
        u32 new_x = up ? x : right ? ~y : y;
        y = up ? y : right ? ~x : x;
        x = new_x;
    }
    keys[global_x()] = key;
}
