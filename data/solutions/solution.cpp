// A right solution, as it would be typed into LeetCode's editor.
class Solution {
public:
    bool canMakeSquare(vector<vector<char>>& grid) {
        for (int r = 0; r < 2; r++) {
            for (int c = 0; c < 2; c++) {
                int black = 0;
                for (int i = 0; i < 4; i++) black += grid[r + i / 2][c + i % 2] == 'B';
                if (black != 2) return true;
            }
        }
        return false;
    }
};
