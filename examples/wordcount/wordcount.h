#pragma once

#include <map>
#include <string>
#include <string_view>

namespace wordcount {

using Counts = std::map<std::string, int>;

// Counts the words of a text in lower case, on that many threads. Throws unless there is one.
Counts count_words(std::string_view text, int threads);

}  // namespace wordcount
