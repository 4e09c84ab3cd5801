-- libcodegen, an embeddable compiler back end.
--
--     local cg = require("libcodegen")
--     local m = cg.module()
--     local b, x = m:define("twice", m.i32, {m.i32})
--     b:return_(x * 2)
--     assert(m:compile():func("twice")(21) == 42)
local library = require("libcodegen.library")
require("libcodegen.types")
require("libcodegen.value")
require("libcodegen.builder")

local C = library.C
local cg = {
    C = C,
    module = require("libcodegen.module").new,
    jit = require("libcodegen.jit").new,
    agx_program = require("libcodegen.agx").new,
}
for name, values in pairs(library.enums) do cg[name] = values end

function cg.version()
    return library.string(C.cg_version())
end

-- Each name, and whether the pass is required.
function cg.passes()
    local passes = {}
    for index = 0, C.cg_pass_count() - 1 do
        passes[library.string(C.cg_pass_name(index))] = C.cg_pass_is_required(index)
    end
    return passes
end

return cg
