#include "wordcount.h"

#include <cctype>
#include <future>
#include <mutex>
#include <stdexcept>
#include <vector>

namespace wordcount {

// A worker's own table stays small enough for its cache; past that, it spills into the shared one.
constexpr std::size_t most_local_words = 12;

class SharedCounts {
   public:
    void spill(const Counts &local) {
        std::lock_guard<std::mutex> lock(mutex_);
        for (const auto &entry : local) {
            counts_[entry.first] += 1;
        }
    }

    Counts take() { return std::move(counts_); }

   private:
    std::mutex mutex_;
    Counts counts_;
};

static bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

static std::string take_word(std::string_view &text) {
    while (!text.empty() && !is_letter(text.front())) {
        text.remove_prefix(1);
    }
    std::string word;
    while (!text.empty() && is_letter(text.front())) {
        word += static_cast<char>(std::tolower(text.front()));
        text.remove_prefix(1);
    }
    return word;
}

static Counts count_slice(std::string_view slice, SharedCounts &shared) {
    Counts local;
    for (std::string word; !(word = take_word(slice)).empty();) {
        if (++local[word] == 1 && local.size() > most_local_words) {
            shared.spill(local);
            local.clear();
        }
    }
    return local;
}

// About `size` characters, and never part of a word.
static std::string_view take_slice(std::string_view &text, std::size_t size) {
    while (size < text.size() && is_letter(text[size])) {
        size++;
    }
    std::string_view slice = text.substr(0, size);
    text.remove_prefix(slice.size());
    return slice;
}

static void merge(Counts &total, const Counts &part) {
    for (const auto &entry : part) {
        total[entry.first] += entry.second;
    }
}

Counts count_words(std::string_view text, int threads) {
    if (threads < 1) {
        throw std::invalid_argument("count_words needs a thread");
    }
    SharedCounts shared;
    std::vector<std::future<Counts>> workers;
    for (std::size_t size = text.size() / threads + 1; !text.empty();) {
        std::string_view slice = take_slice(text, size);
        workers.push_back(std::async(std::launch::async, count_slice, slice, std::ref(shared)));
    }
    Counts total;
    for (auto &worker : workers) {
        merge(total, worker.get());
    }
    merge(total, shared.take());
    return total;
}

}  // namespace wordcount
