//! Folders and archives in which files are found by their package path.

use std::fs::{self, File};
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use hashbrown::HashMap;
use zip::ZipArchive;

/// More than any class or source file, and than any jar within a jar.
const MOST_FILE_BYTES: u64 = 16 << 20;
const MOST_INNER_JAR_BYTES: u64 = 256 << 20;
/// Where Spring Boot's jars, wars and jmods have the root of their packages.
const INNER_ROOTS: [&str; 3] = ["BOOT-INF/classes/", "WEB-INF/classes/", "classes/"];

trait Bytes: Read + Seek + Send {}
impl<T: Read + Seek + Send> Bytes for T {}

/// Each is opened when a file is first looked for in it.
pub struct Roots(Vec<(PathBuf, OnceLock<Option<Archive>>)>);

struct Archive {
    zip: Mutex<ZipArchive<Box<dyn Bytes>>>,
    members: HashMap<String, usize>,
    inner_jars: Vec<(usize, OnceLock<Option<Archive>>)>,
}

impl Roots {
    /// `folder/*` stands for the jars in that folder, as on Java's command line.
    pub fn new(paths: impl IntoIterator<Item = PathBuf>) -> Roots {
        let expand = |path: PathBuf| {
            let Some(folder) = path.parent().filter(|_| path.ends_with("*")) else { return vec![path] };
            let files =
                fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten().map(|file| file.path());
            let mut jars: Vec<PathBuf> = files
                .filter(|file| file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jar")))
                .collect();
            jars.sort();
            jars
        };
        Roots(paths.into_iter().flat_map(expand).map(|path| (path, OnceLock::new())).collect())
    }

    /// `name` comes from a log, so it must not lead out of a root.
    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        Path::new(name).components().all(|part| matches!(part, Component::Normal(_))).then_some(())?;
        let regular = |path: &Path| path.is_file().then(|| File::open(path).ok()).flatten();
        self.0.iter().find_map(|(path, archive)| {
            match archive.get_or_init(|| Archive::open(Box::new(BufReader::new(regular(path)?)), true)) {
                Some(archive) => archive.read(name),
                None => whole(regular(&path.join(name))?, MOST_FILE_BYTES),
            }
        })
    }
}

fn whole(file: impl Read, most: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    (file.take(most + 1).read_to_end(&mut bytes).ok()? as u64 <= most).then_some(bytes)
}

impl Archive {
    fn open(bytes: Box<dyn Bytes>, is_outer: bool) -> Option<Archive> {
        let zip = ZipArchive::new(bytes).ok()?;
        let (mut members, mut inner_jars) = (HashMap::new(), Vec::new());
        for (index, name) in zip.file_names().enumerate().filter_map(|(index, name)| Some((index, name.ok()?))) {
            // The JDK's src.zip has a folder for each module, and no package has a dot in its name.
            let in_module = name.split_once('/').filter(|(first, _)| first.contains('.')).map(|(_, rest)| rest);
            if is_outer && name.ends_with(".jar") {
                inner_jars.push((index, OnceLock::new()));
            }
            members.insert(
                INNER_ROOTS.iter().find_map(|root| name.strip_prefix(root)).or(in_module).unwrap_or(&name).to_owned(),
                index,
            );
        }
        Some(Archive { zip: Mutex::new(zip), members, inner_jars })
    }

    fn member(&self, index: usize, most: u64) -> Option<Vec<u8>> {
        whole(crate::lock(&self.zip).by_index(index).ok()?, most)
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        self.members.get(name).and_then(|&index| self.member(index, MOST_FILE_BYTES)).or_else(|| {
            self.inner_jars.iter().find_map(|(index, jar)| {
                jar.get_or_init(|| {
                    Archive::open(Box::new(Cursor::new(self.member(*index, MOST_INNER_JAR_BYTES)?)), false)
                })
                .as_ref()?
                .read(name)
            })
        })
    }
}
