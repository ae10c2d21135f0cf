#include <cstdio>

#include "check.h"

int main() {
    for (const std::string& name : camera::kernel_sets())
        std::printf("kernel set %s\n", name.c_str());
    int passed = 0, failed = 0;
    for (const Test& test : all_tests) {
        try {
            test.run();
            ++passed;
        } catch (const std::exception& error) {
            std::printf("%s: %s\n", test.name, error.what());
            ++failed;
        }
    }
    std::printf("native: %d passed, %d failed\n", passed, failed);
    return failed || !passed;
}
