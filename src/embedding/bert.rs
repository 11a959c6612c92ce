//! BERT's forward pass over one text. The products with weights are taken in 8 bits, and
//! attention, which is a small share of the work, in 32.

use std::time::SystemTime;

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{Gelu, Softmax};
use serde::Deserialize;

use super::linear::{Linear, Norm, Rounded, columns, product};
use super::model_file::{JsonFile, damaged, unsupported};
use super::quantised::{Matrix, Quantised, Shape};
use super::weights::{Table, Weights};
use crate::error::Result;
use crate::store::cache::Cache;

#[derive(Deserialize)]
pub struct Config {
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub max_position_embeddings: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    intermediate_size: usize,
    type_vocab_size: usize,
    layer_norm_eps: f32,
}

impl Config {
    pub fn parse(file: &JsonFile) -> Result<Self> {
        let fields: serde_json::Value = file.parse()?;
        for (key, wanted) in [
            ("model_type", "bert"),
            ("hidden_act", "gelu"),
            ("position_embedding_type", "absolute"),
        ] {
            if let Some(found) = fields.get(key).filter(|&found| found != wanted) {
                return Err(unsupported(&file.path, format!("{key} is {found}, not \"{wanted}\"")));
            }
        }
        let config: Self = file.parse()?;
        if [config.hidden_size, config.intermediate_size, config.type_vocab_size].contains(&0)
            || !config.hidden_size.is_multiple_of(config.num_attention_heads)
            || config.max_position_embeddings < 2
        {
            return Err(damaged(&file.path, "its sizes do not fit together"));
        }
        Ok(config)
    }
}

pub struct Bert {
    pub config: Config,
    /// A hash of the weights' file.
    pub digest: u64,
    weights: Weights,
    /// Half of the file, of which a text needs only a few rows.
    words: Table,
    positions: Table,
    segments: Table,
    norm: Norm,
    layers: Vec<Layer>,
}

impl Bert {
    pub fn load(config: Config, weights: Weights, cache: &Cache, now: SystemTime) -> Result<Self> {
        let table = |kind: &str, rows: usize| {
            weights.table(&format!("embeddings.{kind}_embeddings.weight"), rows, config.hidden_size)
        };
        let words = table("word", config.vocab_size)?;
        let positions = table("position", config.max_position_embeddings)?;
        let segments = table("token_type", config.type_vocab_size)?;
        let norm = load_norm(&weights, "embeddings", &config)?;
        let mut shapes = Vec::new();
        for shape in (0..config.num_hidden_layers).flat_map(|index| Layer::shapes(index, &config)) {
            weights.table(&shape.name, shape.outputs, shape.inputs)?;
            shapes.push(shape);
        }
        let Quantised { matrices, digest } = Quantised::of(&weights, &shapes, cache, now)?;
        let mut matrices = shapes.iter().zip(matrices);
        let layers = (0..config.num_hidden_layers)
            .map(|index| Layer::load(&weights, index, &config, &mut matrices))
            .collect::<Result<_>>()?;
        Ok(Self { config, digest, weights, words, positions, segments, norm, layers })
    }

    /// The last layer's states. `tokens` is not empty and fits the vocabulary and the positions.
    pub fn run(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        let segment = self.weights.rows(&self.segments, 0, 1)?;
        let mut states = Vec::with_capacity(tokens.len() * segment.len());
        for &token in tokens {
            let word = self.weights.rows(&self.words, token as usize, 1)?;
            states.extend(word.iter().zip(&segment).map(|(word, segment)| word + segment));
        }
        self.norm.add_and_apply(&mut states, &self.weights.rows(&self.positions, 0, tokens.len())?);
        for layer in &self.layers {
            layer.apply(&mut states, &self.config);
        }
        Ok(states)
    }
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    merge: Linear,
    widen: Linear,
    narrow: Linear,
    attention_norm: Norm,
    output_norm: Norm,
}

impl Layer {
    /// Its matrices, in the order of its fields.
    fn shapes(index: usize, config: &Config) -> [Shape; 6] {
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        [
            ("attention.self.query", width, width),
            ("attention.self.key", width, width),
            ("attention.self.value", width, width),
            ("attention.output.dense", width, width),
            ("intermediate.dense", width, inner),
            ("output.dense", inner, width),
        ]
        .map(|(part, inputs, outputs)| Shape {
            name: format!("encoder.layer.{index}.{part}.weight"),
            inputs,
            outputs,
        })
    }

    fn load<'a>(
        weights: &Weights,
        index: usize,
        config: &Config,
        matrices: &mut impl Iterator<Item = (&'a Shape, Matrix)>,
    ) -> Result<Self> {
        let mut linear = || -> Result<Linear> {
            let (shape, matrix) = matrices.next().expect("each layer has its six matrices");
            let bias = weights.tensor(&shape.name.replace(".weight", ".bias"), &[shape.outputs])?;
            Ok(Linear::new(matrix, bias))
        };
        let norm =
            |part: &str| load_norm(weights, &format!("encoder.layer.{index}.{part}"), config);
        Ok(Self {
            query: linear()?,
            key: linear()?,
            value: linear()?,
            merge: linear()?,
            widen: linear()?,
            narrow: linear()?,
            attention_norm: norm("attention.output")?,
            output_norm: norm("output")?,
        })
    }

    fn apply(&self, states: &mut [f32], config: &Config) {
        let width = config.hidden_size;
        let attended = self.attend(states, config);
        let merged = self.merge.apply(&Rounded::of(&attended, width));
        self.attention_norm.add_and_apply(states, &merged);
        let mut inner = self.widen.apply(&Rounded::of(states, width));
        Gelu {}.map_mut(&mut inner);
        let narrowed = self.narrow.apply(&Rounded::of(&inner, config.intermediate_size));
        self.output_norm.add_and_apply(states, &narrowed);
    }

    fn attend(&self, states: &[f32], config: &Config) -> Vec<f32> {
        let width = config.hidden_size;
        let (tokens, size) = (states.len() / width, width / config.num_attention_heads);
        let input = Rounded::of(states, width);
        let all = [&self.query, &self.key, &self.value].map(|linear| linear.apply(&input));
        let mut attended = vec![0.0; states.len()];
        let mut scores_room = Box::new_uninit_slice(tokens * tokens);
        let mut head_room = Box::new_uninit_slice(tokens * size);
        for first in (0..width).step_by(size) {
            let [queries, keys, values] =
                all.each_ref().map(|all| columns(all, width, first, size));
            let scale = (size as f32).sqrt().recip();
            let scores = product(&mut scores_room, scale, queries, keys.transposed());
            for row in scores.chunks_exact_mut(tokens) {
                Softmax::new_mut(row).dispatch();
            }
            let scores = NdTensorView::from_data([tokens, tokens], &*scores);
            let head = product(&mut head_room, 1.0, scores, values);
            for (whole, part) in attended.chunks_exact_mut(width).zip(head.chunks_exact(size)) {
                whole[first..first + size].copy_from_slice(part);
            }
        }
        attended
    }
}

fn load_norm(weights: &Weights, name: &str, config: &Config) -> Result<Norm> {
    let shape = [config.hidden_size];
    Ok(Norm {
        weight: weights.tensor(&format!("{name}.LayerNorm.weight"), &shape)?,
        bias: weights.tensor(&format!("{name}.LayerNorm.bias"), &shape)?,
        epsilon: config.layer_norm_eps,
    })
}
