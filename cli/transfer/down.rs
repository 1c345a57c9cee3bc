//! Saving downloads, never outside the folder that was given.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use backon::Retryable;
use futures::{StreamExt, TryStreamExt, stream};
use indicatif::ProgressBar;
use reqwest::{Method, Response, StatusCode, header};
use satchel_core::rules::name::is_dots;
use satchel_core::services::http::Link;
use time::OffsetDateTime;
use tokio::io::{AsyncWrite, AsyncWriteExt, BufWriter};

use super::AT_ONCE;
use crate::api::{Api, RemoteFile, backoff, checked, may_pass, send_once, unless_stalled};
use crate::output;
use crate::target::{Target, fingerprint};

/// Anything that a route serves as media.
pub struct Remote {
    pub url: String,
    pub filename: String,
    pub size_bytes: Option<u64>,
    /// A saved copy of this time and size is not fetched again.
    pub updated_at: Option<OffsetDateTime>,
}

impl From<RemoteFile> for Remote {
    fn from(RemoteFile { url, filename, size_bytes, updated_at, .. }: RemoteFile) -> Self {
        Self { url, filename, size_bytes, updated_at: Some(updated_at) }
    }
}

/// `destination` is a file, a folder, or `-` for standard output.
pub async fn save_one(target: &Target, api: &Api, file: Remote, destination: &Path) -> Result<()> {
    if destination == Path::new("-") {
        // What has been printed cannot be taken back, so only the start is tried again.
        let reply = (|| fetch(api, &file.url, 0)).retry(backoff()).when(may_pass).await?;
        return copy(reply, tokio::io::stdout(), &ProgressBar::hidden()).await;
    }
    let path = if destination.is_dir() || destination.to_string_lossy().ends_with('/') {
        inside(destination, file.filename.rsplit('/').take(1))?
    } else {
        destination.to_owned()
    };
    save_all(target, api, &[(path, file)]).await
}

/// Saves each at its path, and prints the paths.
pub async fn save_all(target: &Target, api: &Api, plan: &[(PathBuf, Remote)]) -> Result<()> {
    let bar = output::transfer_bar(plan.iter().filter_map(|(_, file)| file.size_bytes).sum())?;
    let save = async |(path, file): &(PathBuf, Remote)| {
        let attempt = || save(api, file, path, &bar);
        attempt.retry(backoff()).when(may_pass).await.with_context(|| file.filename.clone())
    };
    stream::iter(plan).map(save).buffer_unordered(AT_ONCE).try_collect::<()>().await?;
    bar.finish_and_clear();
    let paths: Vec<_> = plan.iter().map(|(path, _)| path).collect();
    target.print(&paths, |paths| paths.iter().try_for_each(|path| output::line(path.display())))
}

/// A path that stays in `folder`, whatever the names say and whatever links are there. Makes its folders.
pub fn inside<'a>(folder: &Path, parts: impl Iterator<Item = &'a str>) -> Result<PathBuf> {
    let mut path = folder.to_owned();
    for part in parts {
        std::fs::create_dir_all(&path).with_context(|| format!("cannot create {}", path.display()))?;
        path.push(if part.is_empty() || is_dots(part) { "_" } else { part });
        ensure!(!path.is_symlink(), "{} is a link, which could lead out of the folder", path.display());
    }
    Ok(path)
}

async fn save(api: &Api, file: &Remote, path: &Path, bar: &ProgressBar) -> Result<()> {
    let updated = file.updated_at.map(std::time::SystemTime::from);
    if path.metadata().is_ok_and(|saved| {
        Some(saved.len()) == file.size_bytes && saved.modified().is_ok_and(|at| Some(at) == updated)
    }) {
        bar.inc(file.size_bytes.unwrap_or(0));
        return Ok(());
    }
    let partial = path.with_file_name(format!(".{}.part", fingerprint(&file.url)));
    let etag_note = partial.with_extension("etag");
    ensure!(!partial.is_symlink() && !etag_note.is_symlink(), "{} is a link", partial.display());

    // The last byte is asked for again, so that the range is never empty.
    let mut have = partial.metadata().map_or(0, |partial| partial.len().saturating_sub(1));
    let mut reply = fetch(api, &file.url, have).await?;
    let same_bytes = std::fs::read(&etag_note).is_ok_and(|noted| noted == etag(&reply));
    if have > 0 && !(reply.status() == StatusCode::PARTIAL_CONTENT && same_bytes) {
        (have, reply) = (0, fetch(api, &file.url, 0).await?);
    }
    let output = std::fs::File::options().create(true).append(true).open(&partial);
    let output = output.with_context(|| format!("cannot write beside {}", path.display()))?;
    output.set_len(have)?;
    std::fs::write(&etag_note, etag(&reply))?;
    bar.inc(have);
    copy(reply, tokio::fs::File::from_std(output.try_clone()?), bar).await?;
    updated.map_or(Ok(()), |at| output.set_modified(at))?;
    std::fs::rename(&partial, path)?;
    Ok(std::fs::remove_file(&etag_note)?)
}

/// One attempt.
pub async fn fetch(api: &Api, url: &str, from: u64) -> Result<Response> {
    let linked = send_once(api.request_at(Method::GET, url).query(&[("redirect", false)])).await?;
    let link: Link = linked.json().await.map_err(reqwest::Error::without_url)?;
    let mut get = api.http.get(link.url);
    if from > 0 {
        get = get.header(header::RANGE, format!("bytes={from}-"));
    }
    match unless_stalled(get.send()).await? {
        // The file has shrunk since: the caller starts again.
        reply if reply.status() == StatusCode::RANGE_NOT_SATISFIABLE => Ok(reply),
        reply => checked(reply).await,
    }
}

async fn copy(mut reply: Response, output: impl AsyncWrite + Unpin, bar: &ProgressBar) -> Result<()> {
    let mut output = BufWriter::with_capacity(1 << 20, output);
    let copied = async {
        while let Some(chunk) = unless_stalled(reply.chunk()).await? {
            output.write_all(&chunk).await?;
            bar.inc(chunk.len() as u64);
        }
        Ok(())
    };
    let copied = copied.await;
    output.flush().await?;
    copied
}

fn etag(reply: &Response) -> &[u8] {
    reply.headers().get(header::ETAG).map_or(&[], |etag| etag.as_bytes())
}
