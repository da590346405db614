-- SPDX-License-Identifier: GPL-2.0
-- The script that is measured, and never profiled: it searches a maze, and writes and parses records.
local function shortest_path(side)
	local walls = {}
	for row = 1, side do
		walls[row] = {}
		for column = 1, side do walls[row][column] = (row * 31 + column * 17) % 11 == 0 and row > 1 end
	end
	local queue, seen, first, furthest = { { row = 1, column = 1, steps = 0 } }, { [side + 1] = true }, 1, 0
	local moves = { { 0, 1 }, { 1, 0 }, { 0, -1 }, { -1, 0 } }
	while queue[first] do
		local at = queue[first]
		first, furthest = first + 1, math.max(furthest, at.steps)
		for _, move in ipairs(moves) do
			local row, column = at.row + move[1], at.column + move[2]
			if walls[row] and walls[row][column] == false and not seen[row * side + column] then
				seen[row * side + column] = true
				queue[#queue + 1] = { row = row, column = column, steps = at.steps + 1 }
			end
		end
	end
	return furthest
end

local function encode(value)
	if type(value) ~= "table" then return tostring(value) end
	local parts = {}
	for i, item in ipairs(value) do parts[i] = encode(item) end
	return "[" .. table.concat(parts, ",") .. "]"
end

local function decode(text, at)
	if text:sub(at, at) ~= "[" then
		local digits = text:match("^%d+", at)
		return tonumber(digits), at + #digits
	end
	local list = {}
	repeat
		list[#list + 1], at = decode(text, at + 1)
	until text:sub(at, at) == "]"
	return list, at + 1
end

local function edit_distance(a, b)
	local above = {}
	for j = 0, #b do above[j] = j end
	for i = 1, #a do
		local row, letter = { [0] = i }, a:byte(i)
		for j = 1, #b do
			row[j] = math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (letter == b:byte(j) and 0 or 1))
		end
		above = row
	end
	return above[#b]
end

local total = 0
for round = 1, 20 do
	local records = {}
	for i = 1, 200 do records[i] = { i, { round, i * i }, i % 7 } end
	local text = encode(records)
	total = total + shortest_path(32) + #decode(text, 1) + edit_distance(text:sub(1, 60), text:sub(-60))
end
print(total)
