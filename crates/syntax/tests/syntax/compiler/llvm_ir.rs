use super::{check, check_regions, language, references};

const MODULE: &str = r#"%struct.Pair = type { i32, i32 }
@.msg = private constant [2 x i8] c"{\00"
@count = thread_local(initialexec) global i32 0
@errno = external global i32
@other = weak alias i32, ptr @count
declare float @llvm.sqrt.f32(float %x)

define { i32, i32 } @"odd name"(%struct.Pair, ptr byval(%struct.Pair) %p, i32 %2) #0 {
entry:
  %slot = alloca { i32 }
  %3 = load i32, ptr %p ; }
4:
"two words": %add.1 = add i32 %3, 1
  ret { i32, i32 } { i32 0, i32 1 }
}
define void @0() { ret void }
define internal
  void @select(i1 %c, ; first
               i8 %d
  ) prefix { i8 } { i8 1 } {
  ret void
}
attributes #0 = { nounwind }
!llvm.ident = !{!7}
!7 = !DIFile(
  filename: "a.c")
"#;

#[test]
fn definitions() {
    check(
        "llvm",
        MODULE,
        "type struct.Pair; constant msg; variable count; externvar errno; alias other;
         prototype llvm.sqrt.f32; function odd name; argument p; label entry; local slot;
         label two words; local add.1; function 0; function select; argument c; argument d;
         attributes 0; metadata llvm.ident; metadata 7",
    );
}

#[test]
fn scopes() {
    crate::check_scopes(language("ll"), MODULE, "odd name 8-15; 0 16-16; select 18-22");
    let unclosed = "define void @a() {\n  ret void\n\ndefine void @b(i8 %x\ndefine void @c() {\n}";
    crate::check_scopes(language("ir"), unclosed, "a 1-2; b 4-4; c 5-6");
}

#[test]
fn signature_and_container() {
    let source = "define i8 @f(ptr align(4) %p) {\n}";
    let analysis = language("llvm").analyse(source.as_bytes());
    assert_eq!(&source[analysis.definitions[0].signature.unwrap().range()], "(ptr align(4) %p)");
    assert_eq!(analysis.containers[analysis.definitions[1].container.unwrap() as usize].name, "f");
}

#[test]
fn regions() {
    check_regions("llvm", "«c; a\n\n ; b»\n«kdeclare» i8 @\"c;\"() «s\"d\\\"»=«s\"e\"» «c/* f */»");
    check_regions("llvm", "@a = constant [1 x i8] «sc\";\"» «c; \"»\n!0 = !{!«s\"b\"»}");
}

#[test]
fn any_word_may_be_a_name() {
    assert_eq!(
        references("llvm", "%add = call ptr @llvm.div.fmas(@select) ; no"),
        ["add", "call", "ptr", "llvm", "llvm.div.fmas", "div", "fmas", "select"]
    );
}
