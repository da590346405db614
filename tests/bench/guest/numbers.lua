-- SPDX-License-Identifier: GPL-2.0
-- numbers.lua ROUNDS: sorts, sums and searches. Lua seeds its hashes at random, so a
-- run's length is the same each time only if it makes no short strings, and looks no name up.
local sort, find, rep, sqrt = table.sort, string.find, string.rep, math.sqrt
local text = rep("the quick brown fox jumps over the lazy dog ", 50)

local function descending(a, b) return a > b end

for round = 1, tonumber(arg[1]) do
	local numbers, sum, at = {}, 0, 1
	for i = 1, 100 do
		numbers[i] = (i * 7919 + round) % 997
	end
	sort(numbers, descending)
	for i = 1, #numbers do
		sum = sum + sqrt(numbers[i])
	end
	while at do
		at = find(text, "l%a+y", at + 1)
	end
end
