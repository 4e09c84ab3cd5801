# The codegen command.
