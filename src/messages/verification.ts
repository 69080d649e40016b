// What `verify_proof` found.

export interface Assumption {
  name: string;
  kind: 'axiom' | 'admitted' | 'unchecked' | 'primitive' | 'theory';
  allowed: boolean;
}

export interface VerifiedProof {
  name: string;
  line: number;
  verified?: boolean;
  type?: string;
  reason?: string;
}

export interface Verification {
  verified: boolean;
  summary: string;
  proofs?: VerifiedProof[];
  assumptions: Assumption[];
}
