"""Moving limbs and hips so that a clip keeps to its contacts, joints and balance."""
