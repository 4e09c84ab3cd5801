-- Reading what Module:emit_object gives for Apple's GPU; see agx.h.
local ffi = require("ffi")
local library = require("libcodegen.library")

local C, Figure = library.C, library.enums.AgxFigure
local AgxProgram = require("libcodegen.handle").classes.AgxProgram

function AgxProgram.new(bytes)
    local pointer = C.cg_agx_program_from(bytes, #bytes)
    if pointer == nil then library.fail(library.enums.Status.ERROR_INVALID, "the bytes are not a whole AGX program") end
    return setmetatable({pointer = pointer, bytes = bytes}, AgxProgram)
end

function AgxProgram:kernel_code(kernel)
    return ffi.string(C.cg_agx_kernel_code(self.pointer, kernel), self:kernel_figure(kernel, Figure.CODE_BYTES))
end

-- Each argument is a string of its bytes, as the GPU is to see them.
function AgxProgram:uniforms(kernel, arguments, grid, data_address)
    local pointers, size = ffi.new("const void *[?]", #arguments), self:kernel_figure(kernel, Figure.UNIFORM_BYTES)
    for index, argument in ipairs(arguments) do
        if #argument ~= self:argument_size(kernel, index - 1) then
            error(("argument %d takes %d bytes"):format(index, self:argument_size(kernel, index - 1)), 2)
        end
        pointers[index - 1] = argument
    end
    if #grid ~= 3 then error("the grid is three numbers", 2) end
    local uniforms = ffi.new("uint8_t[?]", size)
    local status = C.cg_agx_write_uniforms(self.pointer, kernel, pointers, #arguments, ffi.new("uint32_t[3]", grid),
                                           data_address or 0, uniforms)
    library.check_status(status, "write the uniforms")
    return ffi.string(uniforms, size)
end

function AgxProgram:data(data_address)
    local data = ffi.new("uint8_t[?]", self:data_size())
    library.check_status(C.cg_agx_write_data(self.pointer, data_address, data), "write the data")
    return ffi.string(data, self:data_size())
end

return AgxProgram
