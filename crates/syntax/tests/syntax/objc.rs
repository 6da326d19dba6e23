//! Definitions in Objective-C.

use srcdex_syntax::Language;

#[track_caller]
fn check(source: &str, expected: &str) {
    crate::check(Language::OBJC, source, expected);
}

#[test]
fn interfaces() {
    check(
        "@class Late; @protocol Later;
         @protocol Drawable <NSObject> @optional - (void)draw; @end
         @interface Shape : NSObject <Drawable> { @private int sides; }
         @property (nonatomic, copy) NSString *name; @property void (^done)(int);
         + (instancetype)shapeWithSides:(int)n name:(NSString *)name; @end
         @interface Shape (Maths) @property int area; @end",
        "protocol Drawable; prototype draw in Drawable; interface Shape; field sides in Shape;
         property name in Shape; property done in Shape; prototype shapeWithSides in Shape;
         category Maths in Shape; property area in Shape",
    );
}

#[test]
fn implementations() {
    check(
        "@implementation Shape @synthesize name = _name; static int count;
         - (void)moveTo:(Point)to speed:(int)speed { [self draw:1 with:2]; for (Shape *s in all) {}
           run(^(int step) { int n; }); @try { int t; } @catch (Error *e) {} }
         @end int after;",
        "implementation Shape; variable count; method moveTo in Shape; argument to; argument speed;
         local s; argument step; local n; local t; local e; variable after",
    );
}
