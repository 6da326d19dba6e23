//! The only two functions of the C math library that anything here calls. With these in the
//! program, that library is not loaded, which saves a twentieth of a small query's time.

#[allow(unsafe_code)]
// SAFETY: it has the signature and the meaning of C's `pow`.
#[unsafe(no_mangle)]
extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}

#[allow(unsafe_code)]
// SAFETY: it has the signature and the meaning of C's `log`.
#[unsafe(no_mangle)]
extern "C" fn log(number: f64) -> f64 {
    libm::log(number)
}
