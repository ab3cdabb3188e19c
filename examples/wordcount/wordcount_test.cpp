#include "wordcount.h"

#include <gtest/gtest.h>

#include <random>

#ifdef TRACESIFT
#include <tracesift_gtest.h>
#endif

using wordcount::count_words;
using wordcount::Counts;

TEST(CountWords, IgnoresCaseAndPunctuation) {
    EXPECT_EQ(count_words("One, two; ONE!", 2), (Counts{{"one", 2}, {"two", 1}}));
}

TEST(CountWords, TakesAnEmptyText) { EXPECT_EQ(count_words("", 4), Counts{}); }

TEST(CountWords, NeedsAThread) { EXPECT_THROW(count_words("word", 0), std::invalid_argument); }

class RandomText : public testing::TestWithParam<int> {};

TEST_P(RandomText, GivesTheWordsThatMadeIt) {
    std::minstd_rand random(GetParam() * 7919 + 1);
    unsigned threads = 1 + random() % 4, vocabulary = 3 + random() % 40;
    std::string text;
    Counts expected;
    for (unsigned words = random() % 80; words > 0; words--) {
        unsigned choice = random() % vocabulary;
        std::string word(1 + choice / 8, static_cast<char>('a' + choice % 8));
        expected[word]++;
        text += word + (random() % 5 == 0 ? ", " : " ");
    }
    EXPECT_EQ(count_words(text, threads), expected);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomText, testing::Range(0, 60));
