#include <algorithm>
#include <stdexcept>
#include <thread>
#include <vector>

namespace work {
void step() {}
void refuse() { throw std::runtime_error("no"); }
void attempt() { refuse(); }
bool before(int a, int b) { return a < b; }

void worker(int steps) {
    for (int done = 0; done < steps; done++) step();
    try {
        attempt();
    } catch (const std::exception &) {
        step();
    }
}
}  // namespace work

int main() {
    std::vector<int> pair{1, 2};
    bool sorted = std::is_sorted(pair.begin(), pair.end(), work::before);
    std::vector<std::thread> threads;
    for (int count = 0; count < 4; count++) threads.emplace_back(work::worker, 20000);
    for (auto &thread : threads) thread.join();
    return !sorted;
}
