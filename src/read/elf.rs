//! The functions of an ELF file, by address.

use std::ops::Range;

use cpp_demangle::DemangleOptions;
use object::{Architecture, Object, ObjectKind, ObjectSymbol, SymbolKind};
use rayon::prelude::*;

use super::error::Error;

/// A function of a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// Demangled, without its parameters.
    pub name: String,
    /// Its code, at the addresses that the ELF file gives.
    pub range: Range<u64>,
}

/// A program's symbol table.
#[derive(Clone, Debug)]
pub struct Symbols {
    /// In order of address, one for each start.
    functions: Vec<Function>,
    architecture: Architecture,
    relocatable: bool,
}

impl Symbols {
    /// Reads the functions from the symbol tables. Debug information is not needed.
    pub fn parse(elf: &[u8]) -> Result<Self, Error> {
        let file = object::File::parse(elf).map_err(|error| {
            Error::new(format!("it is not a whole ELF file ({error}); give the linked program"))
        })?;
        let architecture = file.architecture();
        let mut symbols: Vec<_> = (file.symbols().chain(file.dynamic_symbols()))
            .filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.is_definition())
            .filter_map(|symbol| {
                let name = symbol.name().ok().filter(|name| !name.starts_with('$'))?;
                let start = without_thumb_bit(architecture, symbol.address());
                Some((start, symbol.is_weak(), name, symbol.size().max(1)))
            })
            .collect();
        symbols.sort_unstable();
        symbols.dedup_by_key(|&mut (start, ..)| start);
        let functions = symbols.into_par_iter().map(|(start, _, name, size)| Function {
            name: demangle(name),
            range: start..start.saturating_add(size),
        });
        let relocatable = file.kind() == ObjectKind::Dynamic;
        Ok(Self { functions: functions.collect(), architecture, relocatable })
    }

    /// The function whose code holds `address`, an address of the ELF file.
    pub fn function(&self, address: u64) -> Option<&Function> {
        let after = self.functions.partition_point(|function| function.range.start <= address);
        self.functions[..after].last().filter(|function| function.range.contains(&address))
    }

    /// Every function, in order of address.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// Whether the program is loaded at another address on each run.
    pub fn is_relocatable(&self) -> bool {
        self.relocatable
    }

    /// The byte address that a function pointer of this processor stands for.
    pub fn address_of_pointer(&self, pointer: u64) -> u64 {
        match self.architecture {
            // Its program memory is addressed in 16-bit words.
            Architecture::Avr => pointer.wrapping_mul(2),
            other => without_thumb_bit(other, pointer),
        }
    }
}

fn without_thumb_bit(architecture: Architecture, address: u64) -> u64 {
    if architecture == Architecture::Arm { address & !1 } else { address }
}

/// A C, C++ or Rust symbol as its source spells it, without parameters, hash or a clone's suffix.
pub fn demangle(symbol: &str) -> String {
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        return format!("{rust:#}");
    }
    // The compiler names its copies of `parse` `parse.cold`, `parse.isra.0` and the like.
    let original = symbol.split('.').next().filter(|name| !name.is_empty()).unwrap_or(symbol);
    let options = DemangleOptions::new().no_params().no_return_type();
    // A C name such as `f` or `i` is also the mangled form of a type.
    let cpp = original.starts_with("_Z").then(|| cpp_demangle::Symbol::new(original).ok());
    let cpp = cpp.flatten().and_then(|symbol| symbol.demangle_with_options(&options).ok());
    cpp.map_or_else(|| original.into(), |name| without_abi_tags(&name))
}

/// GCC tags every function that returns a `std::string` with `[abi:cxx11]`.
fn without_abi_tags(name: &str) -> String {
    let mut pieces = name.split("[abi:");
    let first = pieces.next();
    first.into_iter().chain(pieces.filter_map(|it| Some(it.split_once(']')?.1))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_as_in_the_source() {
        assert_eq!(demangle("_ZN5radio5Queue4pushEi"), "radio::Queue::push");
        assert_eq!(demangle("_Z5clampIiET_S0_.isra.0"), "clamp<int>");
        assert_eq!(demangle("_ZN4mote4send17h0123456789abcdefE"), "mote::send");
        assert_eq!(demangle("_RNvCs1234_4mote4send"), "mote::send");
        assert_eq!(demangle("_ZN4text5upperB5cxx11Ev"), "text::upper");
        assert_eq!(demangle("parse.cold"), "parse");
        assert_eq!(demangle("f"), "f");
    }
}
