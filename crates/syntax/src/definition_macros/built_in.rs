//! The macro rules that apply without any configuration.

use super::MacroParameters::{self, Declarations, List, Pairs};
use super::{MacroRule, MacroRules};
use crate::Kind::{self, Enum, ExternVar, Function, Symbol, Variable};

const NONE: MacroParameters = MacroParameters::None;

/// The fields of a [`MacroRule`]: patterns (space-separated), argument, template, kind, parameters.
type Row = (&'static str, usize, &'static str, Kind, MacroParameters);

const LINUX_VARIABLES: &str = "DEFINE_MUTEX DEFINE_RT_MUTEX DEFINE_SPINLOCK DEFINE_RAW_SPINLOCK
    DEFINE_RWLOCK DEFINE_SEQLOCK DEFINE_SEMAPHORE DECLARE_RWSEM DEFINE_STATIC_PERCPU_RWSEM
    DEFINE_SRCU DEFINE_STATIC_SRCU DEFINE_IDA DEFINE_IDR DEFINE_XARRAY* RADIX_TREE DEFINE_HASHTABLE
    DECLARE_HASHTABLE DECLARE_BITMAP DECLARE_KFIFO DECLARE_KFIFO_PTR DEFINE_KFIFO LIST_HEAD
    HLIST_HEAD LLIST_HEAD DEFINE_TIMER DECLARE_WORK DECLARE_DELAYED_WORK DECLARE_DEFERRABLE_WORK
    DECLARE_TASKLET* DECLARE_COMPLETION DECLARE_COMPLETION_ONSTACK DECLARE_WAIT_QUEUE_HEAD
    DECLARE_WAIT_QUEUE_HEAD_ONSTACK DECLARE_WAITQUEUE DEFINE_WAIT DEFINE_WAIT_FUNC
    DEFINE_RATELIMIT_STATE DEFINE_STATIC_KEY_* ATOMIC_NOTIFIER_HEAD BLOCKING_NOTIFIER_HEAD
    RAW_NOTIFIER_HEAD SIMPLE_DEV_PM_OPS DEFINE_SIMPLE_DEV_PM_OPS DEFINE_RUNTIME_DEV_PM_OPS
    UNIVERSAL_DEV_PM_OPS DEFINE_SIMPLE_ATTRIBUTE DEFINE_DEBUGFS_ATTRIBUTE DECLARE_TLV_DB_*";
const GFLAGS: &str = "DEFINE_bool DEFINE_int?? DEFINE_uint?? DEFINE_double DEFINE_string";
const ASSEMBLY_FUNCTIONS: &str = "ENTRY ENTRY_CFI GLOBAL_ENTRY LOCAL_ENTRY WEAK_ENTRY LEAF NESTED
    _GLOBAL _GLOBAL_TOC FUNC_START DEFINE_COMPILERRT_FUNCTION DEFINE_COMPILERRT_PRIVATE_FUNCTION
    DEFINE_COMPILERRT_THUMB_FUNCTION DEFINE_LIBUNWIND_FUNCTION";

const ROWS: &[Row] = &[
    // Linux.
    ("SYSCALL_DEFINE?", 0, "sys_{}", Function, Pairs(1)),
    ("COMPAT_SYSCALL_DEFINE?", 0, "compat_sys_{}", Function, Pairs(1)),
    ("BPF_CALL_?", 0, "{}", Function, Pairs(1)),
    ("BPF_PROG BPF_KPROBE BPF_KRETPROBE", 0, "{}", Function, Declarations(1)),
    ("DEFINE_IDTENTRY*", 0, "{}", Function, NONE),
    ("TRACE_EVENT TRACE_EVENT_CONDITION TRACE_EVENT_FN", 0, "trace_{}", Function, NONE),
    ("DEFINE_EVENT DEFINE_EVENT_CONDITION DEFINE_EVENT_PRINT", 1, "trace_{}", Function, NONE),
    ("SYM_FUNC_START* SYM_TYPED_FUNC_START SYM_CODE_START*", 0, "{}", Function, NONE),
    ("SYM_DATA SYM_DATA_LOCAL SYM_DATA_START*", 0, "{}", Variable, NONE),
    (LINUX_VARIABLES, 0, "{}", Variable, NONE),
    ("DEFINE_PER_CPU* DECLARE_FLEX_ARRAY __DECLARE_FLEX_ARRAY", 1, "{}", Variable, NONE),
    ("DECLARE_PER_CPU*", 1, "{}", ExternVar, NONE),
    ("DECLARE_STATIC_KEY_*", 0, "{}", ExternVar, NONE),
    ("DEVICE_ATTR DEVICE_ATTR_?? DEVICE_ATTR_ADMIN_??", 0, "dev_attr_{}", Variable, NONE),
    ("DRIVER_ATTR_??", 0, "driver_attr_{}", Variable, NONE),
    ("BIN_ATTR BIN_ATTR_??", 0, "bin_attr_{}", Variable, NONE),
    ("SENSOR_DEVICE_ATTR*", 0, "sensor_dev_attr_{}", Variable, NONE),
    ("ATTRIBUTE_GROUPS", 0, "{}_groups", Variable, NONE),
    ("DEFINE_SHOW_ATTRIBUTE", 0, "{}_fops", Variable, NONE),
    // LLVM.
    ("STATISTIC ALWAYS_ENABLED_STATISTIC DEBUG_COUNTER", 0, "{}", Variable, NONE),
    ("LLVM_LIBC_FUNCTION", 1, "{}", Function, List(2)),
    ("INTERCEPTOR", 1, "{}", Function, Declarations(2)),
    // gflags and Abseil.
    (GFLAGS, 0, "FLAGS_{}", Variable, NONE),
    ("ABSL_FLAG", 1, "FLAGS_{}", Variable, NONE),
    // Apple's frameworks.
    ("NS_ENUM NS_OPTIONS NS_CLOSED_ENUM NS_ERROR_ENUM CF_ENUM CF_OPTIONS", 1, "{}", Enum, NONE),
    // Boost.Test.
    ("BOOST_AUTO_TEST_CASE BOOST_FIXTURE_TEST_CASE", 0, "{}", Function, NONE),
];

/// Macros whose names are too common to be trusted outside assembly.
const ASSEMBLY_ROWS: &[Row] =
    &[(ASSEMBLY_FUNCTIONS, 0, "{}", Function, NONE), ("SYM_INNER_LABEL*", 0, "{}", Symbol, NONE)];

/// GoogleTest's macros, which take a suite and a name.
const SUITE_TESTS: &str = "TEST TEST_F TEST_P TYPED_TEST TYPED_TEST_P";

fn from_rows(rows: &[Row]) -> MacroRules {
    let mut rules = MacroRules::default();
    for &(patterns, argument, template, kind, parameters) in rows {
        rules.extend(patterns.split_whitespace().map(|pattern| MacroRule {
            argument,
            template: template.to_owned(),
            parameters,
            ..MacroRule::new(pattern, kind)
        }));
    }
    rules
}

pub(super) fn assembly_rules() -> MacroRules {
    from_rows(ASSEMBLY_ROWS)
}

pub(super) fn rules() -> MacroRules {
    let mut rules = from_rows(ROWS);
    rules.extend(SUITE_TESTS.split(' ').map(|pattern| MacroRule {
        argument: 1,
        container: Some(0),
        ..MacroRule::new(pattern, Function)
    }));
    rules
}
