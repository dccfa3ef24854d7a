pub mod avoidable_loss;
