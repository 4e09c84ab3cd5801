// The standard containers, streams, virtual calls, threads and their exceptions.
#include <algorithm>
#include <functional>
#include <future>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <unordered_map>
#include <variant>
#include <vector>

struct Shape {
    virtual ~Shape() { std::cout << "gone "; }
    virtual double area() const = 0;
};
struct Square : virtual Shape {
    double side;
    explicit Square(double side) : side(side) {
        if (side < 0) throw std::invalid_argument("negative side " + std::to_string(side));
    }
    double area() const override { return side * side; }
};

template <class T> struct Counted {
    static inline std::string label = std::string(3, 'x') + std::to_string(sizeof(T));
};

static thread_local std::vector<int> own{1, 2, 3};

int main() {
    std::map<std::string, std::vector<int>> places;
    std::unordered_map<int, std::string> words;
    std::istringstream text("the quick brown fox jumps over the lazy dog and the cat");
    int count = 0;
    for (std::string word; text >> word; count++) places[word].push_back(count), words[count] = word;
    for (const auto &[word, list] : places) std::cout << word << ':' << list.size() << ' ';

    std::vector<std::function<void()>> attempts{
        [&] { words.at(99); },
        [&] { places.at("the").at(3) = 0; },
        [] { std::stoi("many"); },
        [] { std::get<int>(std::variant<int, std::string>("text")); },
        [] {
            std::vector<std::unique_ptr<Shape>> shapes;
            for (double side : {1.5, 2.0, -1.0}) {
                shapes.push_back(std::make_unique<Square>(side));
                std::cout << shapes.back()->area() << ' ';
            }
        },
        [] {
            std::async(std::launch::async, [] {
                own.push_back(4);
                throw std::runtime_error("from a thread with " + std::to_string(own.size()));
            }).get();
        },
    };
    for (auto &attempt : attempts) try {
            attempt();
        } catch (const std::logic_error &error) {
            std::cout << "logic: " << error.what() << '\n';
        } catch (const std::exception &error) {
            std::cout << "other: " << error.what() << '\n';
        }

    std::vector<std::string> sorted;
    for (const auto &entry : words) sorted.push_back(entry.second);
    std::sort(sorted.begin(), sorted.end(), std::greater<>());
    std::cout << sorted.front() << ' ' << own.size() << ' ' << Counted<long>::label << std::endl;
}
