//! Which fields a record gains, so that it keeps its context in an output that it shares.

use crate::batch::{ContextField, InputInfo};
use crate::source::{Input, Partition};
use crate::text;

/// Expands the folders at the start of `inputs`, since the first record's fields depend on the
/// paths of all. Also returns each of those files with its partitions alone.
pub(super) fn survey<'a>(
    inputs: impl IntoIterator<Item = Input<'a>>,
) -> (impl Iterator<Item = Input<'a>>, Vec<InputInfo>) {
    let mut inputs = inputs.into_iter().peekable();
    let mut files = Vec::new();
    while let Some(input) = inputs.next_if(|input| input.as_path().is_some() || input.is_stdin()) {
        // A folder that cannot be listed is reported when its turn comes.
        files.extend(input.listed().ok().flatten().unwrap_or_else(|| vec![input]));
    }
    let path_of = |file: &Input<'_>| InputInfo {
        partitions: file.as_path().map(Partition::all_of).unwrap_or_default(),
        ..InputInfo::default()
    };
    let paths = files.iter().map(path_of).collect();
    (files.into_iter().chain(inputs), paths)
}

/// The fields of the context, without their values: the `groups`, and then each other partition in
/// which the `paths` differ, the outermost first. With `may_mix`, those are left out.
pub(super) fn fields(groups: &[String], paths: &[InputInfo], may_mix: bool) -> Vec<ContextField> {
    let field = |name: &str| ContextField {
        name: name.to_owned(),
        is_partition: paths.iter().any(|path| path.partition(name).is_some()),
        tells_inputs_apart: !may_mix
            && paths.iter().any(|path| path.partition(name) != paths[0].partition(name)),
        value: None,
    };
    let mut fields: Vec<ContextField> = Vec::new();
    for group in groups {
        let is_repeat = fields.iter().any(|known| text::same_name(group.as_bytes(), &known.name));
        let own = field(group);
        fields.push(ContextField { is_partition: own.is_partition && !is_repeat, ..own });
    }
    let mut names = groups.to_vec();
    for Partition { key, .. } in paths.iter().flat_map(|path| path.partitions.iter().rev()) {
        let name = String::from_utf8_lossy(key);
        if !names.iter().any(|known| text::same_name(name.as_bytes(), known)) {
            fields.extend(Some(field(&name)).filter(|field| field.tells_inputs_apart));
            names.push(name.into_owned());
        }
    }
    fields
}

/// A field with the value that an input's path gives it.
pub(super) fn valued(field: &ContextField, input: &InputInfo) -> ContextField {
    let value = input.partition_named(&field.name).and_then(|partition| partition.value.as_deref());
    ContextField { value: value.map(|bytes| text::as_text_or_hex(bytes).into()), ..field.clone() }
}
