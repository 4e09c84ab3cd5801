; Checks data that holds the distance between two symbols, within a section and across sections.
@near = private constant i32 11
@far = internal global i32 31
@table = private constant [2 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr @near to i64), i64 ptrtoint (ptr @table to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @far to i64), i64 ptrtoint (ptr @table to i64)) to i32)
]

define i32 @follow(i64 %index) noinline {
  %entry = getelementptr i32, ptr @table, i64 %index
  %distance = load volatile i32, ptr %entry
  %wide = sext i32 %distance to i64
  %base = ptrtoint ptr @table to i64
  %sum = add i64 %base, %wide
  %address = inttoptr i64 %sum to ptr
  %value = load volatile i32, ptr %address
  ret i32 %value
}

define i32 @main() {
  %a = call i32 @follow(i64 0)
  %b = call i32 @follow(i64 1)
  %sum = add i32 %a, %b
  %status = sub i32 %sum, 42
  ret i32 %status
}
