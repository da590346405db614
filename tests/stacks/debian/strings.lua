-- SPDX-License-Identifier: GPL-2.0
-- strings.lua ROUNDS: builds, searches and sorts strings.
for _ = 1, tonumber(arg[1]) do
  local words = {}
  for i = 1, 500 do words[i] = string.format("%x-%d", i * 7919 % 1021, i) end
  for first = 1, 500, 50 do
    table.sort({ table.unpack(words, first, first + 49) }, function(a, b) return a:upper() < b:upper() end)
  end
  local text = table.concat(words, " "):gsub("%d+", function(n) return n + 1 end)
  assert(text:find("-501"))
end
