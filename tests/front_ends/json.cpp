// A header-only library from Debian, with its own exceptions.
#include <cstdio>
#include <nlohmann/json.hpp>

int main() {
    auto document = nlohmann::json::parse(R"({"b": [1, 2.5e-3, null], "a": "\u00e9"})");
    document["c"] = document["b"][1].get<double>() * 1000;
    std::puts(document.dump().c_str());
    try {
        document = nlohmann::json::parse("[1, {]");
    } catch (const nlohmann::json::parse_error &error) {
        std::printf("%d at %zu\n", error.id, error.byte);
    }
}
