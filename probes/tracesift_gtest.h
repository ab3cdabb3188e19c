/* Makes each GoogleTest test a labelled run. Include it in any file of the test program:
 *
 *     #ifdef TRACESIFT
 *     #include <tracesift_gtest.h>
 *     #endif
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef TRACESIFT_GTEST_H
#define TRACESIFT_GTEST_H

#include <gtest/gtest.h>

#include <string>

#include "tracesift.h"

namespace tracesift {

class Listener : public testing::EmptyTestEventListener {
    void OnTestStart(const testing::TestInfo &test) override {
        tracesift_begin_run((std::string(test.test_suite_name()) + "." + test.name()).c_str());
    }

    void OnTestEnd(const testing::TestInfo &test) override {
        const testing::TestResult &result = *test.result();
        tracesift_end_run(result.Failed() ? TRACESIFT_FAIL : result.Skipped() ? TRACESIFT_SKIP : TRACESIFT_PASS);
    }
};

inline bool listen_once() {
    static const bool listening = (testing::UnitTest::GetInstance()->listeners().Append(new Listener), true);
    return listening;
}

static const bool listening = listen_once();

}  // namespace tracesift

#endif
