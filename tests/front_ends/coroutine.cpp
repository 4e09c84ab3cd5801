// A generator that ends by throwing.
#include <coroutine>
#include <cstdio>

struct Generator {
    struct promise_type {
        int value;
        Generator get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(int next) { return value = next, std::suspend_always{}; }
        void return_void() {}
        void unhandled_exception() { throw; }
    };
    std::coroutine_handle<promise_type> handle;
};

static Generator multiples(int step) {
    for (int i = 0; i < 3; i++) co_yield i * step;
    throw 5;
}

int main() {
    Generator numbers = multiples(7);
    try {
        for (;;) numbers.handle(), std::printf("%d ", numbers.handle.promise().value);
    } catch (int thrown) {
        std::printf("threw %d\n", thrown);
    }
    numbers.handle.destroy();
}
