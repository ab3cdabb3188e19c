//! The project's own functions in an instrumented program, with their machine code and lines.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use addr2line::gimli::{self, EndianSlice, RunTimeEndian};
use anyhow::{Result, ensure};
use foldhash::HashMap;
use object::{Architecture, Object, ObjectSection};

use super::blocks;
use crate::read::elf::Symbols;

/// Code with one of these in its path is not the project's, and is left out of traces.
const LIBRARY_PATHS: [&str; 8] = [
    "/usr/include/",
    "/usr/local/include/",
    "/usr/lib/",
    "/include/c++/",
    "/lib/gcc/",
    "/lib/clang/",
    "/sysroot/",
    "/tracesift_gtest.h",
];

/// A program or shared library.
pub struct Program {
    architecture: Architecture,
    /// In order of address.
    pub functions: Vec<OwnFunction>,
    /// The name of each block, by the address that its hook returns to.
    blocks: OnceLock<HashMap<u64, String>>,
}

/// A function whose source is the project's.
pub struct OwnFunction {
    pub name: String,
    pub range: Range<u64>,
    pub code: Vec<u8>,
    /// Relative to the project.
    pub file: String,
    /// The line of `file` that the code from each address on comes from, in order of address.
    pub lines: Vec<(u64, u32)>,
}

impl Program {
    /// Reads an ELF file, and names its source files relative to `project`.
    pub fn parse(elf: &[u8], project: &Path) -> Result<Self> {
        let file = object::File::parse(elf)?;
        ensure!(
            file.section_by_name(".debug_line").is_some(),
            "it has no debug information; link it without -s, and do not strip it"
        );
        let endian =
            if file.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
        let dwarf = gimli::Dwarf::load(|id| {
            let data = file.section_by_name(id.name()).map_or(Ok(&[][..]), |found| found.data());
            data.map(|data| EndianSlice::new(data, endian))
        })?;
        let debug = addr2line::Context::from_dwarf(dwarf)?;
        let mut paths = HashMap::default();
        let mut functions = Vec::new();
        for function in Symbols::parse(elf)?.functions() {
            let Range { start, end } = function.range;
            let Some(source) = debug.find_location(start)?.and_then(|at| at.file) else { continue };
            let path = paths.entry(source).or_insert_with(|| own_path(source, project));
            let Some(path) = path.clone() else { continue };
            let rows = debug.find_location_range(start, end)?;
            let rows = rows.filter(|(_, _, at)| at.file == Some(source));
            let mut lines: Vec<_> =
                rows.filter_map(|(address, _, at)| Some((address, at.line?))).collect();
            lines.sort_by_key(|&(address, _)| address);
            let code = file.sections().find_map(|part| part.data_range(start, end - start).ok()?);
            let (name, code) = (function.name.clone(), code.unwrap_or_default().to_vec());
            functions.push(OwnFunction { name, range: start..end, code, file: path, lines });
        }
        Ok(Self { architecture: file.architecture(), functions, blocks: OnceLock::new() })
    }

    /// The project's function that holds `address`.
    pub fn function(&self, address: u64) -> Option<&OwnFunction> {
        let after = self.functions.partition_point(|function| function.range.start <= address);
        self.functions[..after].last().filter(|function| function.range.contains(&address))
    }

    /// The name of the block whose hook returns to `address`.
    pub fn block(&self, address: u64) -> Option<&str> {
        // The first block seen shows how this file calls the hook, which finds all the others.
        let hook = blocks::callee(self.architecture, self.function(address)?, address)?;
        let names =
            self.blocks.get_or_init(|| blocks::name(self.architecture, &self.functions, hook));
        names.get(&address).map(String::as_str)
    }
}

/// The path of a source file from `project`, unless it is a library's.
fn own_path(source: &str, project: &Path) -> Option<String> {
    // A compiler records the folder as the shell named it, links and all.
    let path = Path::new(source).canonicalize().unwrap_or_else(|_| source.into());
    if let Ok(inside) = path.strip_prefix(project) {
        return Some(inside.to_string_lossy().into_owned())
            .filter(|path| !is_library(&format!("/{path}")));
    }
    if is_library(&path.to_string_lossy()) {
        return None;
    }
    let shared = path.components().zip(project.components()).take_while(|(a, b)| a == b).count();
    let ups = if path.is_absolute() { project.components().count() - shared } else { 0 };
    let relative =
        std::iter::repeat_n(Component::ParentDir, ups).chain(path.components().skip(shared));
    Some(relative.collect::<PathBuf>().to_string_lossy().into_owned())
}

fn is_library(path: &str) -> bool {
    LIBRARY_PATHS.iter().any(|part| path.contains(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_do_not_depend_on_the_checkout() {
        let own = |source| own_path(source, Path::new("/none/calc/build"));
        assert_eq!(own("/none/calc/build/gen/lex.c").as_deref(), Some("gen/lex.c"));
        assert_eq!(own("/none/calc/src/calc.c").as_deref(), Some("../src/calc.c"));
        assert_eq!(own("none/mapped.c").as_deref(), Some("none/mapped.c"));
        assert_eq!(own("/usr/include/c++/99/vector"), None);
    }
}
