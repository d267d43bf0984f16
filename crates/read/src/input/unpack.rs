//! Takes off compression and opens archives, knowing them by their first bytes.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Input, Stream};
use crate::Cause;

/// Enough for a compressed log in a tar file that was compressed and then zipped.
const MOST_LAYERS: usize = 4;

/// A zip file's index is at its end, so one that arrives through a pipe or another archive is held in memory.
const MOST_PIPED_ZIP_BYTES: u64 = 512 << 20;

/// Logs shrink to a hundredth at best. All layers together may give this much, and so many times what is stored.
const MOST_UNPACKED_BYTES: u64 = 256 << 20;
const MOST_EXPANSION: u64 = 500;

const ZIP: &[u8] = b"PK\x03\x04";

/// Gets the plain streams.
pub trait Visitor {
    /// May take a plain file whole, for a format in which it pays to seek.
    fn file(&mut self, name: &str, path: &Path, head: &[u8]) -> Option<Result<(), Cause>>;

    fn stream(&mut self, name: &str, stream: &mut Stream<'_>) -> Result<(), Cause>;

    /// The stream, which was read up to there, broke off.
    fn broke_off(&mut self, name: &str, error: io::Error);

    /// Says whether an archive's member gave anything, and reports why not where that matters.
    fn member(&mut self, name: &str, result: Result<(), Cause>) -> bool;
}

pub fn unpack_input(input: &Input, progress: &AtomicU64, visitor: &mut dyn Visitor) -> Result<(), Cause> {
    let name = input.name();
    if input.is_stdin() {
        return unpack(
            &name,
            Stream::new(Counted(io::stdin(), progress)),
            Within { layers: 0, stored: progress },
            visitor,
        );
    }
    let file = File::open(&input.path)?;
    let mut stream = Stream::new(Counted(&file, progress));
    if input.bytes.is_some() && stream.head(ZIP.len()).starts_with(ZIP) {
        return unzip(&name, Counted(&file, progress), Within { layers: 0, stored: progress }, visitor);
    }
    let taken = input.bytes.and_then(|_| visitor.file(&name, &input.path, stream.head(ZIP.len())));
    taken.unwrap_or_else(|| unpack(&name, stream, Within { layers: 0, stored: progress }, visitor))
}

pub fn unpack_bytes(name: &str, bytes: &[u8], visitor: &mut dyn Visitor) -> Result<(), Cause> {
    let progress = &AtomicU64::new(bytes.len() as u64);
    unpack(name, Stream::new(bytes), Within { layers: 0, stored: progress }, visitor)
}

fn unpack(name: &str, mut stream: Stream<'_>, within: Within<'_>, visitor: &mut dyn Visitor) -> Result<(), Cause> {
    if within.layers > MOST_LAYERS {
        return Err(Cause::Limit(format!("it has over {MOST_LAYERS} layers of compression and archives")));
    }
    let inner = within.deeper();
    let result = match stream.head(512) {
        [] => Err(Cause::Empty),
        [0x1f, 0x8b, ..] => {
            unpack(name, within.bounded(flate2::read::MultiGzDecoder::new(&mut stream)), inner, visitor)
        }
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            unpack(name, within.bounded(zstd::Decoder::new(&mut stream)?), inner, visitor)
        }
        [0x04, 0x22, 0x4d, 0x18, ..] => {
            unpack(name, within.bounded(lz4_flex::frame::FrameDecoder::new(&mut stream)), inner, visitor)
        }
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Err(Cause::Compression("xz")),
        [b'B', b'Z', b'h', _, b'1', b'A', ..] => Err(Cause::Compression("bzip2")),
        [b'7', b'z', 0xbc, 0xaf, ..] => Err(Cause::Compression("7z")),
        head if head.starts_with(ZIP) => unzip(name, Cursor::new(hold(&mut stream)?), within, visitor),
        head if head.get(257..262) == Some(b"ustar") => untar(name, &mut stream, within, visitor),
        _ => visitor.stream(name, &mut stream),
    };
    match (result, stream.take_failure()) {
        (_, Some(error)) if error.kind() == io::ErrorKind::QuotaExceeded => {
            return Err(Cause::Limit(error.to_string()));
        }
        (Ok(()), Some(error)) => visitor.broke_off(name, error),
        (Err(_), Some(error)) => return Err(Cause::Io(error)),
        (result, None) => return result,
    }
    Ok(())
}

fn hold(stream: &mut Stream<'_>) -> Result<Vec<u8>, Cause> {
    let mut bytes = Vec::new();
    if stream.take(MOST_PIPED_ZIP_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_PIPED_ZIP_BYTES {
        let limit = MOST_PIPED_ZIP_BYTES >> 20;
        return Err(Cause::Limit(format!("a zip file of over {limit} MiB must be a file of its own")));
    }
    Ok(bytes)
}

fn unzip(
    name: &str,
    file: impl Read + Seek + Send,
    within: Within<'_>,
    visitor: &mut dyn Visitor,
) -> Result<(), Cause> {
    let mut archive = zip::ZipArchive::new(file).map_err(|error| Cause::Io(error.into()))?;
    let (mut any, mut refusal) = (false, None);
    for index in 0..archive.len() {
        match archive.by_index(index) {
            Ok(member) => {
                let name = format!("{name}/{}", member.name().unwrap_or_default());
                let result = unpack(&name, within.bounded(member), within.deeper(), visitor);
                any |= visitor.member(&name, result);
            }
            Err(error) => refusal = Some(io::Error::from(error)),
        }
    }
    end_archive(name, any, refusal, visitor)
}

fn untar(name: &str, stream: &mut Stream<'_>, within: Within<'_>, visitor: &mut dyn Visitor) -> Result<(), Cause> {
    let mut any = false;
    // A tar entry cannot be sent to another thread, so the library only finds the members, and they are read here.
    let mut next_member = |stream: &mut Stream<'_>| -> io::Result<bool> {
        let mut archive = tar::Archive::new(&mut *stream);
        let Some(member) = archive.entries()?.next().transpose()? else { return Ok(false) };
        let (name, size) = (format!("{name}/{}", String::from_utf8_lossy(&member.path_bytes())), member.size());
        let mut content = stream.by_ref().take(size);
        let result = unpack(&name, Stream::new(&mut content), within.deeper(), visitor);
        any |= visitor.member(&name, result);
        let unread = content.limit().saturating_add(size.wrapping_neg() % 512);
        io::copy(&mut stream.by_ref().take(unread), &mut io::sink()).map(|_| true)
    };
    let refusal = std::iter::repeat_with(|| next_member(stream)).find(|more| !matches!(more, Ok(true)));
    end_archive(name, any, refusal.and_then(Result::err), visitor)
}

fn end_archive(name: &str, any: bool, refusal: Option<io::Error>, visitor: &mut dyn Visitor) -> Result<(), Cause> {
    match (any, refusal) {
        (false, None) => return Err(Cause::NothingInside),
        (false, Some(error)) => return Err(Cause::Io(error)),
        (true, Some(error)) => visitor.broke_off(name, error),
        (true, None) => {}
    }
    Ok(())
}

/// Where a stream lies.
#[derive(Clone, Copy)]
struct Within<'c> {
    layers: usize,
    /// The bytes read so far, as they are stored.
    stored: &'c AtomicU64,
}

impl<'c> Within<'c> {
    fn deeper(self) -> Within<'c> {
        Within { layers: self.layers + 1, ..self }
    }

    fn bounded<'r>(self, unpacked: impl Read + Send + 'r) -> Stream<'r>
    where
        'c: 'r,
    {
        Stream::new(Bounded { unpacked, given: 0, stored: self.stored })
    }
}

struct Bounded<'c, R> {
    unpacked: R,
    given: u64,
    stored: &'c AtomicU64,
}

impl<R: Read> Read for Bounded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.given > MOST_UNPACKED_BYTES + self.stored.load(Ordering::Relaxed).saturating_mul(MOST_EXPANSION) {
            return Err(io::Error::new(
                io::ErrorKind::QuotaExceeded,
                format!("it unpacks to over {MOST_EXPANSION} times its size; unpack it first"),
            ));
        }
        self.unpacked.read(buffer).inspect(|&count| self.given += count as u64)
    }
}

struct Counted<'c, R>(R, &'c AtomicU64);

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| _ = self.1.fetch_add(count as u64, Ordering::Relaxed))
    }
}

impl<R: Seek> Seek for Counted<'_, R> {
    fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}
