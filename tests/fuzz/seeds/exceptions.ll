@type = external constant ptr
declare i32 @personality(...)
declare i64 @may_throw(i64)

define internal i64 @inner(i64 %x) personality ptr @personality {
  %y = invoke i64 @may_throw(i64 %x) to label %done unwind label %clean
done:
  ret i64 %y
clean:
  %e = landingpad {ptr, i32} cleanup
  %z = call i64 @may_throw(i64 7)
  resume {ptr, i32} %e
}

define i64 @f(i64 %n) personality ptr @personality {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %again], [%i, %caught]
  %y = invoke i64 @inner(i64 %i) to label %again unwind label %caught
again:
  %next = add nsw i64 %i, %y
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
caught:
  %e = landingpad {ptr, i32} catch ptr @type filter [0 x ptr] zeroinitializer
  %selector = extractvalue {ptr, i32} %e, 1
  %wanted = call i32 @llvm.eh.typeid.for(ptr @type)
  %is_wanted = icmp eq i32 %selector, %wanted
  br i1 %is_wanted, label %loop, label %done
done:
  ret i64 %i
}
