//! The arithmetic of the forward pass. `rten` chooses the vector instructions at run time.
//! A matrix is a slice that is stored row by row, with a row for each token.

use std::mem::MaybeUninit;
use std::sync::OnceLock;

use rten_gemm::{
    GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedBMatrix, QuantParams,
};
use rten_simd::{Isa, SimdOp};
use rten_tensor::{AsView, NdTensorView};
use rten_vecmath::{MinMax, Normalize, NormalizeOptions, Sum, SumSquareSub};

use super::quantised::Matrix;

/// Why no product below can fail.
const SIZES_FIT: &str = "the model's sizes were checked when it was loaded";

type BytesProduct = GemmExecutor<u8, i8, i32>;

/// Up to this many tokens, multiplying them one by one is quicker than laying the weights out first.
const FEW_TOKENS: usize = 40;

/// Tokens' states as bytes. Each token has its own range, so that an outlier blurs no other token.
pub struct Rounded {
    bytes: Vec<u8>,
    width: usize,
    scales: Vec<f32>,
    zero_points: Vec<u8>,
}

impl Rounded {
    pub fn of(states: &[f32], width: usize) -> Self {
        /// Adding this rounds to a whole number, and leaves that number in the lowest bits.
        const ROUNDER: f32 = (1 << 23) as f32;
        let mut bytes = vec![0; states.len()];
        let (mut scales, mut zero_points) = (Vec::new(), Vec::new());
        for (row, bytes) in states.chunks_exact(width).zip(bytes.chunks_exact_mut(width)) {
            let (least, most) = MinMax::new(row).dispatch();
            let (least, most) = (least.min(0.0), most.max(0.0));
            // One step is spare, since the zero point is rounded up.
            let scale = ((most - least) / 254.0).max(f32::MIN_POSITIVE);
            let (factor, zero_point) = (scale.recip(), (-least / scale).ceil());
            vectorised(
                #[inline(always)]
                || {
                    for (byte, value) in bytes.iter_mut().zip(row) {
                        *byte = (value * factor + (zero_point + ROUNDER)).to_bits() as u8;
                    }
                },
            );
            scales.push(scale);
            zero_points.push(zero_point as u8);
        }
        Self { bytes, width, scales, zero_points }
    }
}

/// A weight matrix in whole numbers, with its bias.
pub struct Linear {
    weights: Matrix,
    /// The same, laid out for this processor, once a text is long enough to pay for that.
    packed: OnceLock<PackedBMatrix<i8>>,
    bias: Vec<f32>,
}

impl Linear {
    pub fn new(weights: Matrix, bias: Vec<f32>) -> Self {
        Self { weights, packed: OnceLock::new(), bias }
    }

    /// Either way of multiplying gives the same whole numbers.
    pub fn apply(&self, input: &Rounded) -> Vec<f32> {
        let (tokens, outputs) = (input.scales.len(), self.bias.len());
        let product = BytesProduct::new();
        let weights = || {
            let mut by_output =
                NdTensorView::from_data([outputs, input.width], self.weights.rows());
            by_output.transpose();
            by_output
        };
        let (step, right) = if tokens <= FEW_TOKENS && self.packed.get().is_none() {
            (1, GemmInputB::Unpacked(weights()))
        } else {
            let packed = self.packed.get_or_init(|| product.prepack_b(weights()));
            (tokens, GemmInputB::Packed(packed))
        };
        let mut room = Box::new_uninit_slice(step * outputs);
        let mut output = vec![0.0; tokens * outputs];
        for (which, output) in output.chunks_exact_mut(step * outputs).enumerate() {
            let some = which * step..(which + 1) * step;
            let bytes = &input.bytes[some.start * input.width..some.end * input.width];
            let left = GemmInputA::Unpacked(NdTensorView::from_data([step, input.width], bytes));
            let a_quant = Some(QuantParams { zero_point: &input.zero_points[some.clone()] });
            let options = GemmUninitOptions { a_quant, ..GemmUninitOptions::default() };
            let sums = product.gemm_uninit(&mut room, left, right, options).expect(SIZES_FIT);
            self.restore(sums, &input.scales[some], output);
        }
        output
    }

    /// From sums of whole numbers back to what they stand for.
    fn restore(&self, sums: &[i32], token_scales: &[f32], output: &mut [f32]) {
        let outputs = self.bias.len();
        let rows = output.chunks_exact_mut(outputs).zip(sums.chunks_exact(outputs));
        vectorised(
            #[inline(always)]
            || {
                for ((values, sums), &token_scale) in rows.zip(token_scales) {
                    let (scales, bias) = (&self.weights.scales[..outputs], &self.bias[..outputs]);
                    for at in 0..outputs {
                        values[at] = sums[at] as f32 * token_scale * scales[at] + bias[at];
                    }
                }
            },
        );
    }
}

/// Runs plain loops as they compile for the widest vector instructions of this processor.
fn vectorised(work: impl FnOnce()) {
    struct Work<F>(F);
    impl<F: FnOnce()> SimdOp for Work<F> {
        type Output = ();

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) {
            (self.0)();
        }
    }
    Work(work).dispatch();
}

/// Layer normalisation.
pub struct Norm {
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
    pub epsilon: f32,
}

impl Norm {
    /// Adds `change` to `states`, and normalises each token.
    pub fn add_and_apply(&self, states: &mut [f32], change: &[f32]) {
        states.iter_mut().zip(change).for_each(|(state, change)| *state += change);
        for row in states.chunks_exact_mut(self.bias.len()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.weight),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

/// `size` columns of a matrix that is `width` wide, from the column `first` on.
pub fn columns(
    matrix: &[f32],
    width: usize,
    first: usize,
    size: usize,
) -> NdTensorView<'_, f32, 2> {
    let shape = [matrix.len() / width, size];
    NdTensorView::from_slice_with_strides(shape, &matrix[first..], [width, 1]).expect(SIZES_FIT)
}

/// `factor × left × right`, in `room`, which has exactly its size.
pub fn product<'a>(
    room: &'a mut [MaybeUninit<f32>],
    factor: f32,
    left: NdTensorView<f32, 2>,
    right: NdTensorView<f32, 2>,
) -> &'a mut [f32] {
    let options = GemmUninitOptions { alpha: factor, ..GemmUninitOptions::default() };
    let (left, right) = (GemmInputA::Unpacked(left), GemmInputB::Unpacked(right));
    GemmExecutor::<f32>::new().gemm_uninit(room, left, right, options).expect(SIZES_FIT)
}

/// `None` if the vector has no direction.
pub fn unit_length(mut vector: Vec<f32>) -> Option<Vec<f32>> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    vector.iter_mut().for_each(|value| *value /= length);
    length.is_normal().then_some(vector)
}
