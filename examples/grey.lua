-- A vector kernel from LuaJIT: it turns RGB pixels grey, at any vector length. One load splits the three colours into
-- a tuple, and a mask switches off the lanes past the end.
local cg = require("libcodegen")
local ffi = require("ffi")

local function compile_grey(weights)
    local m = cg.module({name = "grey"})
    local bytes = m:vector(m.u8, 16, {scalable = true})
    local b, greys, pixels, count = m:define("grey", m.void, {m:pointer_to(m.u8), m:pointer_to(m.u8), m.i64})
    for i in b:range(0, count, b:lane_count(bytes)) do
        local active = b:lane_mask(bytes, i, count)
        local red, green, blue = b:load_interleaved(bytes, 3, pixels + i * 3, active):unpack()
        local sum = red:cast(m.u16) * weights[1] + green:cast(m.u16) * weights[2] + blue:cast(m.u16) * weights[3]
        b:store_interleaved(greys + i, {sum:shr(8):cast(m.u8)}, active)
    end
    b:return_()
    return m:compile():func("grey")
end

local count, weights = 1001, {77, 150, 29}
local pixels, greys = ffi.new("uint8_t[?]", 3 * count), ffi.new("uint8_t[?]", count)
for i = 0, 3 * count - 1 do pixels[i] = i * 7 % 256 end
compile_grey(weights)(greys, pixels, count)

local agreeing = 0
for i = 0, count - 1 do
    local sum = pixels[3 * i] * weights[1] + pixels[3 * i + 1] * weights[2] + pixels[3 * i + 2] * weights[3]
    if greys[i] == math.floor(sum / 256) then agreeing = agreeing + 1 end
end
print(("%d of %d pixels agree with Lua's"):format(agreeing, count))
