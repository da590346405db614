-- SPDX-License-Identifier: GPL-2.0
-- The script that is profiled: a little of each thing that Lua programs do.
local function fibonacci(n)
	if n < 2 then return n end
	return fibonacci(n - 1) + fibonacci(n - 2)
end

local function primes(limit)
	local composite, found = {}, {}
	for i = 2, limit do composite[i] = false end
	for i = 2, limit do
		if not composite[i] then
			found[#found + 1] = i
			for j = i * i, limit, i do composite[j] = true end
		end
	end
	return #found
end

local function floats(steps)
	local x, speed, energy = 1.0, 0.0, 0.0
	for _ = 1, steps do
		speed = speed - x * 0.01
		x = x + speed / 100
		energy = energy + math.sqrt(x * x + speed ^ 2) + math.floor(x)
		if x > 2.0 or x <= -2.0 then x = -x end
	end
	return energy
end

local function bits(steps)
	local hash = 5381
	while steps > 0 do
		hash = ((hash << 5) + hash ~ steps) & 0xffffff | steps >> 3
		hash = hash // 3 + hash % 7 - 1
		steps = steps - 1
	end
	return hash
end

local Point = {}
Point.__index = Point
function Point.new(x, y) return setmetatable({ x = x, y = y }, Point) end
function Point.__add(a, b) return Point.new(a.x + b.x, a.y + b.y) end
function Point:move(by) self.x = self.x + by return self end

local function objects(count)
	local sum = Point.new(0, 0)
	for i = 1, count do sum = (sum + Point.new(i, -i)):move(1) end
	return sum.x
end

local function tree(depth) return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) } end
local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end

local function closures(count)
	local total = 0
	local function last(...) return select(select("#", ...), ...) end
	for i = 1, count do
		local function add(n) total = total + n + i end
		add(last(1, 2, i))
		if i % 8 == 0 then pcall(add, 1) end
	end
	return total
end

local function tables(count)
	local list, index, total = {}, {}, 0
	for i = 1, count do
		table.insert(list, i * 7919 % 1009)
		index["key" .. i % 101] = i
	end
	table.sort(list, function(a, b) return a < b end)
	for _, value in ipairs(list) do total = total + value end
	for key, value in pairs(index) do total = total + #key + value end
	while #list > 0 do table.remove(list) end
	return total
end

local function strings(count)
	local words, counts = {}, {}
	for i = 1, count do words[i] = string.format("%s-%d", ("ab"):rep(i % 4 + 1), i % 53) end
	local text = table.concat(words, " ")
	for word in text:gmatch("%S+") do
		counts[word] = (counts[word] or 0) + word:byte(1) + #word:sub(2, 4):upper()
		if word == "ab-1" or word:find("ba", 1, true) then counts[word] = tonumber(word:match("%d+")) end
	end
	return #text:gsub("%d+", function(digits) return tostring(#digits) end)
end

local function coroutines(count)
	local total = 0
	for value in coroutine.wrap(function() for i = 1, count do coroutine.yield(i) end end) do
		total = total + value
	end
	return total
end

local total = 0
for _ = 1, 60 do
	total = total + fibonacci(17) + primes(4000) + floats(1500) + bits(3000) + objects(600) + size(tree(9)) +
		closures(600) + tables(500) + strings(300) + coroutines(400)
end
print(total)
