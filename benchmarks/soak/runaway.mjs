// A computation that outlasts any test in constant memory, and needs only the prelude.

export const SPIN = 'Fixpoint spin n b := match n with 0 => negb b | S m => spin m (spin m b) end.';
export const RUNAWAY = 'let b := eval vm_compute in (spin 60 true) in idtac.';
