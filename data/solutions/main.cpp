#include <iostream>
#include <string>
#include <vector>
using namespace std;
#include "solution.cpp"

int main() {
    for (string line; getline(cin, line);) {
        vector<vector<char>> grid;
        for (int at : {0, 3, 6}) grid.emplace_back(&line[at], &line[at + 3]);
        cout << boolalpha << Solution().canMakeSquare(grid) << '\n';
    }
}
